// The status of a path on which no fault lies. docs/report.md says what each one means.
import type { ProbeResult } from "../model/probe";
import type { MirrorPath } from "../trace/types";
import type { Hop, Status } from "../model/report";

export interface Verdict {
  status: Status;
  reason: string;
  /** The id of the finding that is the reason. */
  cause?: string;
}

export function unharmed(
  { source, link, members }: Pick<MirrorPath, "source" | "link" | "members">,
  hops: Hop[],
  proof: ProbeResult | undefined,
): Verdict {
  const stale = [source, link?.target, ...members.map((member) => member.link?.target)].find(
    (cluster) => cluster?.isStale,
  );
  if (stale) return { status: "unknown", reason: `What is known of ${stale.name} is out of date.` };
  if (proof?.target.type === "request") {
    return {
      status: "working",
      reason: `A real request from ${proof.origin.label} passed, policy and the backend included: ${proof.detail}.`,
    };
  }
  const unresolved = hops.findLast(({ resolved }) => !resolved);
  if (unresolved)
    return {
      status: "unknown",
      reason: `No fault was found, but the path is not all known. ${unresolved.note ?? unresolved.title}.`,
    };
  if (!proof)
    return {
      status: "untested",
      reason: "Every hop resolves and shows no fault. No probe from the calling cluster has confirmed it.",
    };
  const reached =
    hops.some(({ kind }) => kind === "pods") && !hops.some(({ kind }) => kind === "gateway")
      ? "a pod's proxy"
      : "the gateway";
  return {
    status: "working",
    reason: `A TLS handshake from ${proof.origin.label} reached ${reached}. It does not cover policy or the backend.`,
  };
}
