import { newestFirst, type ClusterEvent } from "../model/events";
import type { ObjectRef } from "../model/objects";
import type { ClusterSnapshot, Snapshot } from "../model/snapshot";

const MOST_SHOWN = 30;
/** What a Deployment adds to its name. Kubernetes draws these from an alphabet with no vowels. */
const GENERATED_SUFFIXES: Partial<Record<string, RegExp>> = {
  ReplicaSet: /^-[b-df-hj-np-tv-xz24-9]{6,10}$/,
  Pod: /^-[b-df-hj-np-tv-xz24-9]{6,10}-[b-df-hj-np-tv-xz24-9]{5}$/,
};

export interface ShownEvent extends Omit<ClusterEvent, "about"> {
  /** Such as "Pod web-0". */
  about: string;
}

export interface ObjectEvents {
  /** False if Events were refused, or are not in the dump: then an empty list says nothing. */
  isRead: boolean;
  events: ShownEvent[];
}

/** The workload's present pods and their ReplicaSets, as KIND/NAME. */
function ownedBy({ objects }: ClusterSnapshot, workload: ObjectRef): Set<string> {
  const owned = new Set<string>();
  for (const object of objects) {
    if (object.kind !== "Pod" || object.metadata.namespace !== workload.namespace) continue;
    const { name, labels, ownerReferences } = object.metadata;
    const replicaSet = workload.kind === "Deployment" && `${workload.name}-${labels?.["pod-template-hash"] ?? ""}`;
    const owner = ownerReferences.find((one) =>
      one.kind === "ReplicaSet" && replicaSet
        ? one.name === replicaSet
        : one.kind === workload.kind && one.name === workload.name,
    );
    if (owner) owned.add(`Pod/${name}`).add(`${owner.kind}/${owner.name}`);
  }
  return owned;
}

/** Pods that are gone, and ReplicaSets that could make none, are known only by their names. */
function isNamedAfter(workload: ObjectRef, { kind, name }: ObjectRef): boolean {
  if (workload.kind !== "Deployment" || !name.startsWith(workload.name)) return false;
  return GENERATED_SUFFIXES[kind]?.test(name.slice(workload.name.length)) ?? false;
}

/** An object's Events, newest first. A workload's include those of its pods and ReplicaSets. */
export function eventsOf(snapshot: Snapshot, ref: ObjectRef & { cluster: string }): ObjectEvents {
  const cluster = snapshot.clusters.find(({ name }) => name === ref.cluster);
  if (!cluster?.events) return { isRead: false, events: [] };
  const subjects = ownedBy(cluster, ref).add(`${ref.kind}/${ref.name}`);
  const own = cluster.events.filter(
    ({ about }) =>
      about.namespace === ref.namespace && (subjects.has(`${about.kind}/${about.name}`) || isNamedAfter(ref, about)),
  );
  return {
    isRead: true,
    events: newestFirst(own)
      .slice(0, MOST_SHOWN)
      .map((event) => ({ ...event, about: `${event.about.kind} ${event.about.name}` })),
  };
}
