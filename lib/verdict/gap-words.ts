// Why some kinds were not read, and the right that would help.
import type { NonEmpty } from "../collections";
import { KINDS, resourceName } from "../model/kinds";
import type { Kind } from "../model/objects";
import type { ReadState } from "../model/snapshot";

const REASONS: Record<ReadState, string> = {
  read: "",
  stale: "are stale",
  loading: "are still being read",
  forbidden: "may not be listed with these credentials",
  unauthorized: "were not read, because the credentials are rejected",
  unreachable: "could not be read",
  "not-served": "are not served by this cluster",
  "not-in-dump": "are not in the dump",
};

export function gapReason(resources: string, state: ReadState): string {
  return `${resources} ${REASONS[state]}`;
}

export function rightsScope(kind: Kind): string {
  return KINDS[kind].isConfidential ? "the Links' namespace" : "all namespaces";
}

/** The kinds have one scope. */
export function permissionToRead(kinds: NonEmpty<Kind>): string {
  return `get, list and watch ${kinds.map((kind) => resourceName(kind)).join(", ")} in ${rightsScope(kinds[0])}`;
}
