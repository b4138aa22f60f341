import { hasFailed, probeKey, type ProbeResult } from "../model/probe";
import type { Snapshot } from "../model/snapshot";
import type { LinkPath, Route } from "../trace/types";
import { probeTargetOf } from "./plan";

const FRESH_FOR_MS = 60_000;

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
