import { lookup, Resolver } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { hasFailed, type Observation, type ProbeTarget } from "@/lib/model/probe";
import { isIp, isLoopback, isOffLimits } from "@/lib/net/ip";
import { handshake } from "./handshake";
import { httpGet } from "./http-get";
import { observationOf } from "./outcome";
import { reachTcp, reachTls } from "./reach";
import { mirrorRequest } from "./request";

const TIMEOUT_MS = 3000;
/** A proxy takes 3 s to give up on a dead gateway, and its answer says more than our own time-out would. */
const REQUEST_TIMEOUT_MS = 5000;
const LAST_DNS_TRY_MS = 1000;
const CONFIRM_AFTER_MS = 250;
/** A look-up and a connection, twice. */
export const LONGEST_PROBE_MS = 2 * (2 * REQUEST_TIMEOUT_MS + LAST_DNS_TRY_MS) + CONFIRM_AFTER_MS;

/** To an address that keeps silent, twice. */
export const SILENT_PROBE_MS = 2 * TIMEOUT_MS + CONFIRM_AFTER_MS;
export const AT_SECOND_ATTEMPT = ", at the second attempt";

export interface ProbeSettings {
  roots: string | undefined;
  /** Elsewhere than in the cluster, loopback is somebody's own machine. */
  isInside: boolean;
  timeoutMs?: number;
}

export function notDialled(why: string): Observation {
  return { outcome: "inconclusive", detail: `not probed: ${why}`, skipped: true };
}

async function addressOf(host: string, timeoutMs: number): Promise<string> {
  if (isIp(host)) return host;
  const found = await Promise.race([lookup(host), sleep(timeoutMs, undefined, { ref: false })]);
  if (found) return found.address;
  // The system's resolver takes few names at once, so ours may only have waited behind a slow one. Ask DNS itself.
  const [address] = await new Resolver({ timeout: LAST_DNS_TRY_MS, tries: 1 }).resolve4(host).catch(() => []);
  if (address === undefined) throw Object.assign(new Error("DNS timed out"), { code: "EAI_AGAIN" });
  return address;
}

function dial(
  address: string,
  target: ProbeTarget,
  roots: string | undefined,
  timeoutMs: number,
): Promise<Observation> {
  const socket = { host: address, port: target.port };
  switch (target.type) {
    case "handshake":
      return handshake(socket, target.identity ?? "", roots, timeoutMs);
    case "http":
      return httpGet(socket, target.path ?? "/", timeoutMs);
    case "tls":
      return reachTls(socket, target.host, timeoutMs);
    case "connect":
      return reachTcp(socket, timeoutMs);
    case "request":
      return mirrorRequest(address, target, timeoutMs);
    case "dns":
      return Promise.resolve({ outcome: "passed", detail: address });
  }
}

async function attempt(target: ProbeTarget, settings: ProbeSettings): Promise<Observation> {
  const { roots, isInside, timeoutMs = target.type === "request" ? REQUEST_TIMEOUT_MS : TIMEOUT_MS } = settings;
  const startedAt = performance.now();
  try {
    // The address that is checked is the one that is dialled, so a name cannot lead somewhere else in between.
    const address = await addressOf(target.host, timeoutMs);
    if (isOffLimits(address)) return notDialled("the address is link-local, metadata or otherwise special");
    if (isLoopback(address) && !isInside) return notDialled("the address leads to this machine");
    const observation = await dial(address, target, roots, timeoutMs);
    return observation.outcome === "timed-out"
      ? observation
      : { ...observation, latencyMs: Math.round(performance.now() - startedAt) };
  } catch (error) {
    return observationOf(error);
  }
}

/** Runs a probe from this process. A failure stands only if a second attempt fails too. */
export async function probe(target: ProbeTarget, settings: ProbeSettings): Promise<Observation> {
  const first = await attempt(target, settings);
  if (!hasFailed(first)) return first;
  await sleep(CONFIRM_AFTER_MS);
  const second = await attempt(target, settings);
  return second.outcome === "passed"
    ? { ...second, detail: second.detail + AT_SECOND_ATTEMPT, retried: true, firstOutcome: first.outcome }
    : second;
}
