// Finds the workloads that run an inlets client or server.
import type { ClusterView } from "../../../cluster/view";
import { operatorOf } from "../../../linkerd/inlets-operator";
import { isBehind, templateIndexOf, workloadsRunning, type Workload } from "../../../linkerd/workloads";
import { memoize } from "../../../memo";
import { qualifiedName, type Service } from "../../../model/objects";
import { isInlets } from "./command-line";
import { inletsConfig } from "./config";
import type { TunnelClient, TunnelEnd, TunnelServer } from "./tunnel-end";
import { uplinkServers } from "./uplink";

function endsIn(host: Workload): TunnelEnd[] {
  return host.spec.containers.filter(isInlets).flatMap((container) => {
    const { name } = container;
    const config = inletsConfig(container);
    if (!config) return [];
    const operator = config.role === "client" ? operatorOf(host, name) : undefined;
    return [{ ...host, containerName: name, containerIndex: templateIndexOf(host, name), config, operator }];
  });
}

const inletsWorkloads = workloadsRunning(isInlets);

const tunnelEnds = memoize((cluster: ClusterView): TunnelEnd[] => {
  const managed = uplinkServers(cluster);
  const names = new Set(managed.map(({ workload }) => qualifiedName(workload)));
  const others = inletsWorkloads(cluster);
  return [...managed, ...others.filter(({ workload }) => !names.has(qualifiedName(workload))).flatMap(endsIn)];
});

export function tunnelClients(cluster: ClusterView): TunnelClient[] {
  return tunnelEnds(cluster).filter((end): end is TunnelClient => end.config.role === "client");
}

export function tunnelServers(cluster: ClusterView): TunnelServer[] {
  return tunnelEnds(cluster).filter((end): end is TunnelServer => end.config.role === "server");
}

export function serverBehind(cluster: ClusterView, service: Service): TunnelServer | undefined {
  return tunnelServers(cluster).find((server) => isBehind(server, service));
}
