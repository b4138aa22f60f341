// The status of a path on which no fault lies. docs/report.md says what each one means.
import type { ProbeResult } from "../model/probe";
import type { MirrorPath } from "../trace/types";
import type { Hop, MirrorReport, Status } from "../model/report";

export interface Verdict {
  status: Status;
  reason: string;
  /** The id of the finding that is the reason. */
  cause?: string;
  confirmedBy?: MirrorReport["confirmedBy"];
  confirmedTo?: MirrorReport["confirmedTo"];
}

/** `doubt` says why a handshake is not enough. */
export function unharmed(
  { source, link, members }: Pick<MirrorPath, "source" | "link" | "members">,
  hops: Hop[],
  proof: ProbeResult | undefined,
  doubt?: string,
): Verdict {
  const stale = [source, link?.target, ...members.map((member) => member.link?.target)].find(
    (cluster) => cluster?.isStale,
  );
  if (stale) return { status: "unknown", reason: `What is known of ${stale.name} is out of date.` };
  if (proof?.target.type === "request") {
    return {
      status: "working",
      reason: `A real request from ${proof.origin.label} passed, policy and the backend included: ${proof.detail}.`,
      confirmedBy: "request",
      confirmedTo: "pods",
    };
  }
  const isFlat = hops.some(({ kind }) => kind === "pods") && !hops.some(({ kind }) => kind === "gateway");
  const confirmedTo = proof && (isFlat ? "pods" : "gateway");
  const unresolved = hops.findLast(({ resolved }) => !resolved);
  if (unresolved)
    return {
      status: "unknown",
      reason: `No fault was found, but the path is not all known. ${unresolved.note ?? unresolved.title}.`,
      confirmedTo,
    };
  if (!proof)
    return {
      status: "untested",
      reason: "Every hop resolves and shows no fault. No probe from the calling cluster has confirmed it.",
    };
  const reached = `A TLS handshake from ${proof.origin.label} reached ${isFlat ? "a pod's proxy" : "the gateway"}`;
  if (doubt) return { status: "untested", reason: `${reached}, but ${doubt}.`, confirmedTo };
  return {
    status: "working",
    reason: `${reached}. It does not cover policy or the backend.`,
    confirmedBy: "handshake",
    confirmedTo,
  };
}
