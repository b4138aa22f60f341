// What Linkerd's remote-access role, whose token a Link holds, lets its holder list.
import { ALL_KINDS, KINDS } from "./kinds";
import type { Kind } from "./objects";
import type { ClusterSnapshot, Read } from "./snapshot";

/** Nothing else is asked for: in the target's audit log, refusals would look like a stolen token being tried out. */
export const LINK_READABLE_KINDS: Kind[] = ["Service", "Endpoints", "EndpointSlice", "Pod", "Server"];

/** Slices are left out, as everywhere: they only stand in for Endpoints. */
export function withOtherKindsUnread(reads: ClusterSnapshot["reads"], unread: Read): ClusterSnapshot["reads"] {
  const others = ALL_KINDS.filter((kind) => !KINDS[kind].standsInFor).map((kind): [Kind, Read] => [kind, unread]);
  return { ...Object.fromEntries(others), ...reads };
}
