// inlets uplink: a controller makes a server and a Service for each Tunnel, and one router leads clients to them all.
import { tcpPortNumbers } from "../../../cluster/services";
import { objectSearch, type ClusterView } from "../../../cluster/view";
import { present } from "../../../collections";
import { workloadBehind } from "../../../linkerd/workloads";
import { groupIn, UPLINK_GROUP } from "../../../model/kinds";
import type { Service, Tunnel } from "../../../model/objects";
import type { TunnelServer } from "./tunnel-end";

export const [CONTROL_PORT, HTTP_PORT, METRICS_PORT] = [8123, 8000, 8001];

export function isRouter({ metadata }: Service): boolean {
  return metadata.name.endsWith("client-router");
}

const routersOf = objectSearch("Service", (services) => services.filter(isRouter));

function tunnelNamedAs(cluster: ClusterView, { metadata: { namespace, name } }: Service): Tunnel | undefined {
  return cluster
    .inNamespace("Tunnel", namespace)
    .find(({ apiVersion, metadata }) => groupIn(apiVersion) === UPLINK_GROUP && metadata.name === name);
}

function serverOf(cluster: ClusterView, service: Service, hasRouter: boolean): TunnelServer | undefined {
  const tunnel = tunnelNamedAs(cluster, service);
  const ports = tcpPortNumbers(service);
  const looksMade = hasRouter && [CONTROL_PORT, HTTP_PORT].every((port) => ports.includes(port));
  const host = (tunnel ?? looksMade) ? workloadBehind(cluster, service) : undefined;
  const { namespace, name } = service.metadata;
  // The inlets-http-server chart has the same ports, and labels its pods with its own name.
  if (host?.workload.name !== name || host.labels?.["app.kubernetes.io/name"] === "inlets-http-server")
    return undefined;
  const tcpPorts =
    tunnel?.spec.tcpPorts.filter(present) ??
    ports.filter((port) => ![CONTROL_PORT, HTTP_PORT, METRICS_PORT].includes(port));
  return {
    ...host,
    containerName: host.spec.containers.at(-1)?.name ?? name,
    containerIndex: 0,
    config: {
      role: "server",
      edition: "uplink",
      line: { subcommands: [], flags: [] },
      httpPort: HTTP_PORT,
      controlPort: CONTROL_PORT,
    },
    uplink: { tunnel: tunnel ?? { kind: "Tunnel", namespace, name }, service, tcpPorts },
  };
}

/** They are known by their Tunnels or their Services, whatever image they run. */
export function uplinkServers(cluster: ClusterView): TunnelServer[] {
  const hasRouter = routersOf(cluster).length > 0;
  if (!hasRouter && cluster.all("Tunnel").length === 0) return [];
  return cluster
    .all("Service")
    .map((service) => serverOf(cluster, service, hasRouter))
    .filter(present);
}
