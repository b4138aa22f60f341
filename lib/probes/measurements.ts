import { hasFailed, probeKey, type ProbeOutcome, type ProbeResult } from "../model/probe";
import type { Snapshot } from "../model/snapshot";
import type { LinkPath, Route } from "../trace/types";
import { probeTargetOf } from "./plan";

const FRESH_FOR_MS = 60_000;

export const OUTCOME_WORDS: Record<ProbeOutcome, string> = {
  passed: "passed",
  "no-dns": "got no DNS answer",
  refused: "was refused",
  "timed-out": "timed out",
  unreachable: "found no route",
  reset: "was closed without an answer",
  "not-tls": "was answered without TLS",
  "tls-rejected": "was rejected in the TLS handshake",
  "other-identity": "was answered under another identity",
  "other-root": "met a certificate from another root",
  expired: "met an expired certificate",
  "not-gateway-port": "reached the gateway's pod, but not its data port",
  "not-http": "was answered without HTTP",
  "bad-status": "got an HTTP error",
  inconclusive: "proved nothing",
};

/** A snapshot's probe results, looked up by the route that they test. */
export class Measurements {
  private readonly results: Map<string, ProbeResult>;
  private readonly now: number;

  constructor({ probes, takenAt }: Snapshot) {
    this.results = new Map(probes.map((result) => [probeKey(result.target), result]));
    this.now = Date.parse(takenAt);
  }

  /** The last result, from wherever and however old. */
  seen(path: LinkPath, route: Route): ProbeResult | undefined {
    const target = probeTargetOf(path, route);
    return target && this.results.get(probeKey(target));
  }

  /** Only a fresh result from inside the calling cluster has a say in a verdict. */
  counts(result: ProbeResult): boolean {
    return result.origin.inside && this.now - Date.parse(result.at) <= FRESH_FOR_MS;
  }

  passed(path: LinkPath, route: Route): ProbeResult | undefined {
    const result = this.seen(path, route);
    return result && this.counts(result) && result.outcome === "passed" ? result : undefined;
  }

  failed(path: LinkPath, route: Route): ProbeResult | undefined {
    const result = this.seen(path, route);
    return result && this.counts(result) && hasFailed(result) ? result : undefined;
  }
}
