// Kubernetes Events are shown and never judged, so they stand beside a cluster's objects and have no read state.
import { sortBy } from "../collections";
import type { ObjectRef } from "./qualified-name";

export interface ClusterEvent {
  readonly about: ObjectRef;
  readonly type: string;
  readonly reason: string;
  readonly message: string;
  readonly count: number;
  /** When it was last seen. Empty if that is not known. */
  readonly at: string;
}

export function newestFirst(events: Iterable<ClusterEvent>): ClusterEvent[] {
  return sortBy(events, ({ at }) => at).reverse();
}
