// No field ties a client to its server. The client's URL is followed through what the clusters publish.
import { exposuresAt, publishedAddresses, targetPortOf } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import type { Ingress, Service, ServicePort } from "../../model/objects";
import { serverBehind, type TunnelClient, type TunnelServer } from "./ends";

/** The way by which a client's WebSocket reaches a server in a cluster. */
export interface ControlChannel {
  server: TunnelServer;
  ingress?: Ingress;
  service: Service;
  /** Undefined when the Ingress names a port that the Service lacks. */
  servicePort: ServicePort | undefined;
  podPort: number | undefined;
}

function channelThrough(
  cluster: ClusterView,
  service: Service,
  servicePort: ServicePort | undefined,
  ingress?: Ingress,
): ControlChannel[] {
  const server = serverBehind(cluster, service);
  return server
    ? [{ server, ingress, service, servicePort, podPort: servicePort && targetPortOf(servicePort, server.spec) }]
    : [];
}

function ruleMatches(ingress: Ingress, ruleHost: string | undefined, host: string): boolean {
  if (!ruleHost) return publishedAddresses(ingress).includes(host);
  return ruleHost === host || ruleHost === host.replace(/^[^.]+/, "*");
}

function throughIngress(cluster: ClusterView, ingress: Ingress, host: string): ControlChannel[] {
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
    return channelThrough(cluster, service, port, ingress);
  });
}

/** Every way in which the client's URL can lead to a server that was read, the ones to its control port first. */
export function controlChannels(clusters: ClusterView[], client: TunnelClient): ControlChannel[] {
  const { url } = client.config;
  if (!url) return [];
  const channels = clusters.flatMap((cluster) => [
    ...exposuresAt(cluster, [url.host], url.port).flatMap(({ service, port }) =>
      channelThrough(cluster, service, port),
    ),
    ...cluster.all("Ingress").flatMap((ingress) => throughIngress(cluster, ingress, url.host)),
  ]);
  return channels.toSorted((a, b) => Number(missesControlPort(a)) - Number(missesControlPort(b)));
}

export function missesControlPort({ server, servicePort, podPort }: ControlChannel): boolean {
  const { controlPort } = server.config;
  return servicePort === undefined || (controlPort !== undefined && podPort !== undefined && podPort !== controlPort);
}
