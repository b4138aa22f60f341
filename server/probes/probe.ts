import { lookup } from "node:dns/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { hasFailed, type ProbeOrigin, type ProbeResult } from "@/lib/model/probe";
import { isIp, isLoopback, isOffLimits } from "@/lib/net/ip";
import type { PlannedProbe } from "@/lib/probes/plan";
import { handshake } from "./handshake";
import { httpGet } from "./http-get";
import { observationOf, type Observation } from "./outcome";

const TIMEOUT_MS = 3000;
const CONFIRM_AFTER_MS = 250;

type Timed = Observation & { latencyMs?: number };

function notDialled(why: string): Observation {
  return { outcome: "inconclusive", detail: `not dialled: ${why}` };
}

async function addressOf(host: string, timeoutMs: number): Promise<string> {
  if (isIp(host)) return host;
  const late = sleep(timeoutMs, undefined, { ref: false }).then(() => {
    throw Object.assign(new Error("DNS timed out"), { code: "EAI_AGAIN" });
  });
  return (await Promise.race([lookup(host), late])).address;
}

async function attempt(
  { target, roots, insideOnly }: PlannedProbe,
  origin: ProbeOrigin,
  timeoutMs: number,
): Promise<Timed> {
  if (insideOnly && !origin.inside) return notDialled("the address has a meaning only inside the clusters");
  try {
    // The address that is checked is the one that is dialled, so a name cannot lead somewhere else in between.
    const host = await addressOf(target.host, timeoutMs);
    if (isOffLimits(host)) return notDialled("it is a link-local, metadata or other special address");
    if (isLoopback(host) && !origin.inside) return notDialled("it would lead to this machine");
    const startedAt = performance.now();
    const socket = { host, port: target.port };
    const observation = await (target.type === "handshake"
      ? handshake(socket, target.identity ?? "", roots, timeoutMs)
      : httpGet(socket, target.path ?? "/", timeoutMs));
    return {
      ...observation,
      latencyMs: observation.outcome === "timed-out" ? undefined : Math.round(performance.now() - startedAt),
    };
  } catch (error) {
    return observationOf(error);
  }
}

/** Runs a probe. A failure stands only if a second attempt fails too. */
export async function probe(planned: PlannedProbe, origin: ProbeOrigin, timeoutMs = TIMEOUT_MS): Promise<ProbeResult> {
  let observation = await attempt(planned, origin, timeoutMs);
  if (hasFailed(observation)) {
    await sleep(CONFIRM_AFTER_MS);
    observation = await attempt(planned, origin, timeoutMs);
  }
  return { target: planned.target, ...observation, at: new Date().toISOString(), origin };
}
