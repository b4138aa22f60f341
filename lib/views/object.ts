import { isKind, PICKED_KINDS } from "../model/kinds";
import type { ClusterObject } from "../model/objects";
import { eventsOf, type ObjectEvents } from "./events";
import { clusterOf } from "./clusters";
import type { Moment, Query } from "./view";

export interface ObjectView extends ObjectEvents {
  takenAt: string;
  /** As the snapshot holds it: trimmed and masked. */
  object: ClusterObject | null;
  /** Whether one that is not here was looked for. */
  isAbsent: boolean;
}

export function objectView(moment: Moment, { cluster = "", kind = "", namespace = "", name = "" }: Query): ObjectView {
  const home = clusterOf(moment, cluster);
  const isProvable = home && isKind(kind);
  return {
    takenAt: moment.snapshot.takenAt,
    object: (isProvable && home.get(kind, namespace, name)) || null,
    isAbsent:
      !!isProvable &&
      (PICKED_KINDS.includes(kind) ? home.wasSearchedFor(kind, namespace, name) : home.provesAbsence(kind, namespace)),
    ...eventsOf(moment.snapshot, { cluster, kind, namespace, name }),
  };
}
