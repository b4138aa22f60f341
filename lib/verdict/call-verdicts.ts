// The statuses that real calls give, where no finding decides.
import { podIps } from "../cluster/pods";
import { NONE } from "../collections";
import type { Measurements } from "../evidence/measurements";
import type { CallGroup } from "../evidence/traffic/call-groups";
import { endingsIn, verdictOn, type CallVerdict } from "../evidence/traffic/calls";
import { callerNames, outcomeNames, portNames, sampleWords, shareOf } from "../evidence/traffic/words";
import type { Status } from "../model/report";
import type { MirrorPath } from "../trace/types";
import type { Verdict } from "./unharmed";
import { type PortVerdict } from "./end-to-end";
import { capitalized } from "../cluster/wording";

export const STATUS_BY_CALLS: Record<CallVerdict, Status> = {
  pass: "working",
  fail: "failing",
  partly: "degraded",
  unclear: "unknown",
};

/** Undefined where calls prove nothing. Those that fail are told by a finding. */
export function verdictByCalls(groups: CallGroup[]): Verdict | undefined {
  const verdict = groups.length > 0 ? verdictOn(groups) : undefined;
  if (verdict === "pass") {
    return {
      status: "working",
      reason: `Real calls from ${callerNames(groups)}${portNames(groups)} reach the application: ${sampleWords(groups)}.`,
      confirmedBy: "traffic",
      confirmedTo: "pods",
    };
  }
  if (verdict === undefined) return undefined;
  const bad = endingsIn(groups).filter(({ by }) => by !== "application");
  if (bad.length === 0) {
    const reason = `The proxies of ${callerNames(groups)} count errors with no destination. Those errors may belong to this mirror.`;
    return { status: "unknown", reason };
  }
  const ended = `${shareOf(bad, groups)} calls from ${callerNames(groups)}${portNames(groups)} end with ${outcomeNames(bad)}`;
  const doubt = bad.some(({ by }) => by === "unclear")
    ? "The metrics do not show whether the path or the application is at fault."
    : `Too few calls were sampled to tell whether the path is at fault: ${sampleWords(groups)}.`;
  return { status: "unknown", reason: `${capitalized(ended)}. ${doubt}` };
}

/** Where some of a mirror's ports fail, each port's own calls say which. */
export function portStatusByCalls(usual: PortVerdict, groups: CallGroup[]): PortVerdict {
  const verdict = verdictOn(groups);
  if (usual.trafficStatus !== "degraded" || verdict === undefined) return usual;
  const status = STATUS_BY_CALLS[verdict];
  const reason = verdict === "pass" || verdict === "unclear" ? verdictByCalls(groups)?.reason : undefined;
  return { port: usual.port, status, trafficStatus: status, reason: reason ?? usual.reason };
}

/** The calls to a federated Service that went to one member's pods. */
export function callsToMember({ memberOf, exportedPods }: MirrorPath, measurements: Measurements): CallGroup[] {
  const calls = memberOf && measurements.calls(memberOf.federated);
  if (!calls) return NONE;
  const addresses = new Set<string | undefined>(exportedPods.flatMap(podIps));
  return calls.groups
    .map((group) => ({ ...group, endings: group.endings.filter(({ address }) => addresses.has(address)) }))
    .filter(({ endings }) => endings.length > 0);
}
