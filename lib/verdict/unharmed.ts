// The status of a path that no fault breaks or degrades. docs/report.md says what each one means.
import type { ProbeResult } from "../model/probe";
import type { MirrorPath } from "../trace/types";
import type { Hop, MirrorReport, Status } from "../model/report";
import { asCode } from "../text";

export interface Verdict {
  status: Status;
  reason: string;
  /** The id of the finding that is the reason. */
  cause?: string;
  confirmedBy?: MirrorReport["confirmedBy"];
  confirmedTo?: MirrorReport["confirmedTo"];
}

const NO_FAULT = "No fault found. ";

export function withWarning(summary: string, reason: string): string {
  return `${summary} ${reason.startsWith(NO_FAULT) ? reason.slice(NO_FAULT.length) : reason}`;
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
  if (stale) return { status: "unknown", reason: `The data from ${asCode(stale.name)} is stale.` };
  if (proof?.target.type === "request") {
    return {
      status: "working",
      reason: `A real request from ${proof.origin.label} passed: ${proof.detail}. That covers policy and the backend too.`,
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
      reason: `${unresolved.note ?? unresolved.title}. That part of the path is unknown.`,
      confirmedTo,
    };
  if (!proof)
    return {
      status: "untested",
      reason: `${NO_FAULT}No probe from the calling cluster has confirmed the path.`,
    };
  const reached = `A TLS handshake from ${proof.origin.label} reached ${isFlat ? "a pod's proxy" : "the gateway"}`;
  if (doubt) return { status: "untested", reason: `${reached}. ${doubt}`, confirmedTo };
  return {
    status: "working",
    reason: `${reached}. That does not test policy or the backend.`,
    confirmedBy: "handshake",
    confirmedTo,
  };
}
