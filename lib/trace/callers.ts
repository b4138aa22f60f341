import { isLive, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import type { ObjectRef, Pod } from "../model/objects";

/** A workload, or a single pod. */
export type Caller = Pick<ObjectRef, "namespace" | "name">;

export function podsOfCaller(cluster: ClusterView, { namespace, name }: Caller): Pod[] {
  return cluster
    .inNamespace("Pod", namespace)
    .filter((pod) => isLive(pod) && (workloadOf(pod).name === name || pod.metadata.name === name));
}
