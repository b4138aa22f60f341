// Sets what Linkerd believes beside what was found, and says where the two disagree.
import type { Belief } from "../model/metrics";
import type { LinkReport, MirrorReport, Status } from "../model/report";
import type { MirrorPath } from "../trace/types";
import type { LinkLanes } from "./end-to-end";
import { asCode } from "../text";

function disagreement(
  alive: boolean,
  { traffic, probe }: LinkReport["lanes"],
  dataPortAnswers: boolean,
): string | null {
  if (!alive)
    return dataPortAnswers ? "Linkerd reports the gateway as dead, but the gateway's data port answers." : null;
  if (traffic?.status === "failing" || traffic?.status === "degraded") {
    return `Linkerd reports the gateway as alive, but the traffic lane is ${traffic.status}. Linkerd tests only the probe port.`;
  }
  return probe?.status === "failing"
    ? "Linkerd reports the gateway as alive, but the probe lane is failing. Linkerd's report changes only after several failures."
    : null;
}

export function withBelief(link: LinkLanes, belief: Belief | undefined, dataPortAnswers: boolean): LinkLanes {
  if (!belief) return link;
  const { alive, latencyMs, at } = belief;
  const { probe } = link.lanes;
  // The probe lane is Linkerd's own probe, so its word on that lane outranks our plain GET.
  return {
    ...link,
    lanes: probe && !alive ? { ...link.lanes, probe: { ...probe, status: "failing" } } : link.lanes,
    linkerd: {
      alive,
      latencyMs: alive ? latencyMs : null,
      at,
      disagreement: disagreement(alive, link.lanes, dataPortAnswers),
    },
  };
}

/** What the Link's status says of a mirror. */
export function mirroredCondition({ link, service, exportName }: MirrorPath, status: Status): MirrorReport["linkerd"] {
  const condition = link?.conditions.get(`${service.metadata.namespace}/${exportName.name}`);
  if (!condition) return null;
  const isMirrored = condition.status === "True";
  const disagrees = isMirrored ? status === "failing" : status === "working";
  return {
    mirrored: isMirrored,
    reason: condition.reason ?? "",
    disagreement: disagrees
      ? `The Link's status says ${asCode(condition.reason ?? condition.status)}. That status is about creating the mirror, not about traffic.`
      : null,
  };
}
