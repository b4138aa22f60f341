// No field ties a client to its server. The client's URL is followed through what the clusters publish.
import { exposuresAt, publishedAddresses, targetPortOf } from "../../../cluster/services";
import type { ClusterView } from "../../../cluster/view";
import { qualifiedName, type Ingress, type Service, type ServicePort } from "../../../model/objects";
import type { HostPort } from "../../../net/ports";
import { workloadBehind, type Workload } from "../../../linkerd/workloads";
import { serverBehind, tunnelServers, type TunnelClient, type TunnelServer } from "./ends";
import { isRouter } from "./uplink";

/** A Service that a URL leads to from outside its cluster. */
export interface Approach {
  cluster: ClusterView;
  ingress?: Ingress;
  service: Service;
  /** Undefined when the Ingress names a port that the Service lacks. */
  servicePort: ServicePort | undefined;
}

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

function ruleMatches(ingress: Ingress, ruleHost: string | undefined, host: string): boolean {
  if (!ruleHost) return publishedAddresses(ingress).includes(host);
  return ruleHost === host || ruleHost === host.replace(/^[^.]+/, "*");
}

function throughIngress(cluster: ClusterView, ingress: Ingress, host: string): Approach[] {
  const { rules, defaultBackend } = ingress.spec;
  const backends = [
    ...rules
      .filter((rule) => ruleMatches(ingress, rule.host, host))
      .flatMap(({ http }) => http.paths.map(({ backend }) => backend)),
    ...(ruleMatches(ingress, undefined, host) ? [defaultBackend] : []),
  ];
  return backends.flatMap(({ service: named }) => {
    const service = named && cluster.get("Service", ingress.metadata.namespace, named.name);
    if (!service) return [];
    const port = service.spec.ports.find(({ name, port }) =>
      named.port.name ? name === named.port.name : port === named.port.number,
    );
    return [{ cluster, ingress, service, servicePort: port }];
  });
}

export function approachesTo(clusters: ClusterView[], url: HostPort | undefined): Approach[] {
  if (!url) return [];
  return clusters.flatMap((cluster) => [
    ...exposuresAt(cluster, [url.host], url.port).map(({ service, port }) => ({ cluster, service, servicePort: port })),
    ...cluster.all("Ingress").flatMap((ingress) => throughIngress(cluster, ingress, url.host)),
  ]);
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
