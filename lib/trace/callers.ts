import { isLive, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import type { ObjectRef, Pod } from "../model/objects";

/** A workload, or a single pod. */
export type Caller = Pick<ObjectRef, "namespace" | "name">;

/** A CronJob names each Job after itself and the minute. */
function namesOf(pod: Pod): string[] {
  const { kind, name } = workloadOf(pod);
  return [name, pod.metadata.name, ...(kind === "Job" ? [name.replace(/-\d{8,}$/, "")] : [])];
}

export function podsOfCaller(cluster: ClusterView, { namespace, name }: Caller): Pod[] {
  return cluster.inNamespace("Pod", namespace).filter((pod) => isLive(pod) && namesOf(pod).includes(name));
}
