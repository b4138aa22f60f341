// Finds the workloads that run an inlets client or server.
import { groupBy, memoize, sortBy } from "../../collections";
import { isLive, isReady, workloadOf } from "../../cluster/pods";
import { selects } from "../../cluster/selectors";
import type { ClusterView } from "../../cluster/view";
import { PROXY_CONTAINER } from "../../linkerd/keys";
import { qualifiedName, refOf, type ObjectRef, type Pod, type PodSpec, type Service } from "../../model/objects";
import { isInlets } from "./command-line";
import { inletsConfig, type ClientConfig, type ServerConfig } from "./config";

export interface TunnelEnd<Config = ClientConfig | ServerConfig> {
  cluster: ClusterView;
  workload: ObjectRef;
  /** Empty for a workload that is scaled to zero, or when pods were not read. */
  pods: Pod[];
  labels: Record<string, string> | undefined;
  spec: PodSpec;
  containerName: string;
  /** The container's place in the workload's template, which has no injected sidecar. */
  containerIndex: number;
  config: Config;
}

export type TunnelClient = TunnelEnd<ClientConfig>;
export type TunnelServer = TunnelEnd<ServerConfig>;

type Host = Omit<TunnelEnd, "containerName" | "containerIndex" | "config">;

function endsIn(host: Host): TunnelEnd[] {
  const { cluster, workload, spec } = host;
  const deployment =
    workload.kind === "Deployment" ? cluster.get("Deployment", workload.namespace, workload.name) : undefined;
  const templated =
    deployment?.spec.template.spec.containers ?? spec.containers.filter(({ name }) => name !== PROXY_CONTAINER);
  return spec.containers.filter(isInlets).flatMap((container) => {
    const config = inletsConfig(container);
    const containerIndex = Math.max(
      0,
      templated.findIndex(({ name }) => name === container.name),
    );
    return config ? [{ ...host, containerName: container.name, containerIndex, config }] : [];
  });
}

/** In a rollout the pods differ. The newest ready one is the setup that carries traffic from now on. */
function representative(pods: [Pod, ...Pod[]]): Pod {
  const byAge = sortBy(pods, ({ metadata }) => metadata.creationTimestamp ?? "");
  return byAge.findLast(isReady) ?? byAge.at(-1) ?? pods[0];
}

const tunnelEnds = memoize((cluster: ClusterView): TunnelEnd[] => {
  const keyOf = (workload: ObjectRef): string => `${workload.kind}/${qualifiedName(workload)}`;
  const running = groupBy(
    cluster.all("Pod").filter((pod) => isLive(pod) && pod.spec.containers.some(isInlets)),
    (pod) => keyOf(workloadOf(pod)),
  );
  const fromPods = [...running.values()].map((pods): Host => {
    const pod = representative(pods);
    return { cluster, workload: workloadOf(pod), pods, labels: pod.metadata.labels, spec: pod.spec };
  });
  const fromTemplates = cluster
    .all("Deployment")
    .filter((deployment) => !running.has(keyOf(refOf(deployment))))
    .map((deployment): Host => {
      const { metadata, spec } = deployment.spec.template;
      return { cluster, workload: refOf(deployment), pods: [], labels: metadata.labels, spec };
    });
  return [...fromPods, ...fromTemplates].flatMap(endsIn);
});

export function tunnelClients(cluster: ClusterView): TunnelClient[] {
  return tunnelEnds(cluster).filter((end): end is TunnelClient => end.config.role === "client");
}

export function tunnelServers(cluster: ClusterView): TunnelServer[] {
  return tunnelEnds(cluster).filter((end): end is TunnelServer => end.config.role === "server");
}

export function serverBehind(cluster: ClusterView, service: Service): TunnelServer | undefined {
  return tunnelServers(cluster).find(
    ({ workload, labels }) =>
      workload.namespace === service.metadata.namespace && selects(service.spec.selector, labels),
  );
}

/** Whether an end is known to have no ready pod. */
export function isDown({ cluster, workload, pods }: TunnelEnd): boolean {
  if (pods.length > 0) return !pods.some(isReady);
  const deployment = cluster.get("Deployment", workload.namespace, workload.name);
  return deployment?.spec.replicas === 0 || (cluster.snapshot.source === "live" && cluster.hasRead("Pod"));
}
