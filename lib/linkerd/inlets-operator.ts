// The inlets operator: for a LoadBalancer Service it makes a Tunnel, a VM that runs the server, and a client.
import { nodeWithAddress } from "../cluster/nodes";
import type { ClusterView } from "../cluster/view";
import { gatewaysOf } from "./gateway";
import { groupIn, OPERATOR_GROUP } from "../model/kinds";
import type { Service, Tunnel } from "../model/objects";
import { canonicalHost } from "../net/ip";
import type { Workload } from "./workloads";

export interface Operator {
  /** Undefined where Tunnels were not read. */
  tunnel: Tunnel | undefined;
}

function operatorTunnels(cluster: ClusterView, namespace: string): Tunnel[] {
  return cluster.inNamespace("Tunnel", namespace).filter(({ apiVersion }) => groupIn(apiVersion) === OPERATOR_GROUP);
}

export function operatorOf({ cluster, workload }: Workload, containerName: string): Operator | undefined {
  const tunnel = operatorTunnels(cluster, workload.namespace).find(
    ({ metadata, status }) => (status.clientDeploymentRef?.name || `${metadata.name}-client`) === workload.name,
  );
  const looksMade = containerName === "inlets-client" && workload.name.endsWith("-tunnel-client");
  return tunnel || (looksMade && !cluster.provesAbsence("Tunnel", workload.namespace)) ? { tunnel } : undefined;
}

export function tunnelFor(cluster: ClusterView, { metadata }: Service): Tunnel | undefined {
  return operatorTunnels(cluster, metadata.namespace).find(({ spec }) => spec.serviceRef?.name === metadata.name);
}

export function gatewayTunnels(cluster: ClusterView): Tunnel[] {
  return gatewaysOf(cluster).flatMap(({ service }) => tunnelFor(cluster, service) ?? []);
}

export function vmAddress(tunnel: Tunnel | undefined): string | undefined {
  return tunnel?.status.hostIP ? canonicalHost(tunnel.status.hostIP) : undefined;
}

export function isVmDown(cluster: ClusterView, { status }: Tunnel): boolean {
  return !cluster.isRendered && status.hostStatus !== "active";
}

/** The operator adds each new VM to `externalIPs`, where the address of a former one can stay behind. */
export function isFormerVm(cluster: ClusterView, service: Service, address: string): boolean {
  const tunnel = tunnelFor(cluster, service);
  return (
    tunnel !== undefined &&
    !cluster.isRendered &&
    address !== vmAddress(tunnel) &&
    service.spec.externalIPs.map(canonicalHost).includes(address) &&
    !nodeWithAddress(cluster, address)
  );
}
