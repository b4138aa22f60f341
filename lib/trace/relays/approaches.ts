// Where a tunnel client's URL leads, by what the clusters publish.
import { exposuresAt, publishedAddresses } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import type { Ingress, Service, ServicePort } from "../../model/objects";
import type { HostPort } from "../../net/ports";

/** A Service that a URL leads to from outside its cluster. */
export interface Approach {
  cluster: ClusterView;
  ingress?: Ingress;
  service: Service;
  /** Undefined when the Ingress names a port that the Service lacks. */
  servicePort: ServicePort | undefined;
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
