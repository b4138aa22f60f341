// The kubectl commands with which scenarios put faults in and take them out.
import { MULTICLUSTER } from "../scenarios/cluster";
import type { Labels } from "../scenarios/manifest";
import type { LabCluster } from "../lab/cluster";
import type { MeshLab } from "./mesh-lab";

export const INJECT = "linkerd.io/inject";

export function kubectl({ name }: LabCluster, namespace: string): string {
  return `kubectl --context ${name} -n ${namespace}`;
}

export function patch(cluster: LabCluster, namespace: string, object: string, change: object): string {
  return `${kubectl(cluster, namespace)} patch ${object} --type=merge -p '${JSON.stringify(change)}'`;
}

export function patchLink({ source, target }: MeshLab, spec: object): string {
  return patch(source, MULTICLUSTER, `link/${target.name}`, { spec });
}

/** A null takes an annotation away. */
export function annotatePods(
  cluster: LabCluster,
  namespace: string,
  name: string,
  annotations: Partial<Labels>,
): string {
  return patch(cluster, namespace, `deployment/${name}`, { spec: { template: { metadata: { annotations } } } });
}

export function restart(cluster: LabCluster, namespace: string, name: string): string {
  return `${kubectl(cluster, namespace)} rollout restart deployment/${name}`;
}

export function scale(cluster: LabCluster, namespace: string, name: string, replicas: number): string {
  return `${kubectl(cluster, namespace)} scale deployment/${name} --replicas=${replicas}`;
}
