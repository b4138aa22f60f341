// No field ties a client to its server. The client's URL is followed through what the clusters publish.
import { targetPortOf } from "../../../cluster/services";
import type { ClusterView } from "../../../cluster/view";
import { workloadBehind, type Workload } from "../../../linkerd/workloads";
import { qualifiedName } from "../../../model/objects";
import { approachesTo, type Approach } from "../../relays/approaches";
import { serverBehind, tunnelServers } from "./ends";
import type { TunnelClient, TunnelServer } from "./tunnel-end";
import { isRouter } from "./uplink";

/** The way by which a client's WebSocket reaches a server in a cluster. */
export interface ControlChannel extends Approach {
  server: TunnelServer;
  podPort: number | undefined;
  /** Uplink's client-router, which the Service then belongs to. */
  router?: Workload;
}

function channelThrough(approach: Approach, { config }: TunnelClient): ControlChannel[] {
  const { cluster, service, servicePort } = approach;
  if (config.tunnelName !== undefined && isRouter(service)) {
    const server = tunnelServers(cluster).find(({ workload }) => qualifiedName(workload) === config.tunnelName);
    return server ? [{ ...approach, server, podPort: undefined, router: workloadBehind(cluster, service) }] : [];
  }
  const server = serverBehind(cluster, service);
  // An Ingress that publishes an uplink server's HTTP port is no way in for clients.
  if (!server || server.uplink) return [];
  return [{ ...approach, server, podPort: servicePort && targetPortOf(servicePort, server.spec) }];
}

/** Every way in which the client's URL can lead to a server that was read, the ones to its control port first. */
export function controlChannels(clusters: ClusterView[], client: TunnelClient): ControlChannel[] {
  const channels = approachesTo(clusters, client.config.url).flatMap((approach) => channelThrough(approach, client));
  return channels.toSorted((a, b) => Number(missesControlPort(a)) - Number(missesControlPort(b)));
}

export function missesControlPort({ server, servicePort, podPort }: ControlChannel): boolean {
  const { controlPort } = server.config;
  return servicePort === undefined || (controlPort !== undefined && podPort !== undefined && podPort !== controlPort);
}
