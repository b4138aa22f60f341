import { present, unique } from "../collections";
import { memoize } from "../memo";
import type { Ingress, Node, Service, ServicePort } from "../model/objects";
import type { Container, PodSpec } from "../model/pod-spec";
import { canonicalHost, isIp, isIpv4 } from "../net/ip";
import { nodeAt } from "./nodes";
import { objectSearch, type ClusterView } from "./view";

export function isHeadless({ spec }: Service): boolean {
  return spec.clusterIP === "None";
}

export function clusterIps({ spec: { clusterIP, clusterIPs } }: Service): readonly string[] {
  const isSingle = clusterIPs.length === 1 && clusterIPs[0] === clusterIP;
  if (isSingle && clusterIP !== undefined && isIpv4(clusterIP)) return clusterIPs;
  return unique([clusterIP, ...clusterIPs].filter(present).filter(isIp).map(canonicalHost));
}

/** The addresses on which a Service or Ingress is published outside its cluster. */
export function publishedAddresses(object: Service | Ingress): string[] {
  const { ingress } = object.status.loadBalancer;
  const external = object.kind === "Service" ? object.spec.externalIPs : [];
  if (ingress.length + external.length === 0) return [];
  const balanced = ingress.flatMap(({ ip, hostname }) => [ip, hostname]);
  return unique(
    [...balanced, ...external]
      .filter((address) => !!address)
      .filter(present)
      .map(canonicalHost),
  );
}

function isTcp({ protocol = "TCP" }: ServicePort): boolean {
  return protocol === "TCP";
}

export function tcpPorts({ spec: { ports } }: Service): readonly ServicePort[] {
  return ports.every(isTcp) ? ports : ports.filter(isTcp);
}

export function tcpPortNumbers(service: Service): number[] {
  return tcpPorts(service)
    .map(({ port }) => port)
    .filter(present);
}

const portsOf = memoize((containers: readonly Container[]) => containers.flatMap(({ ports }) => ports));

export function containerPortsNamed(pod: PodSpec | undefined, wanted: string): (number | undefined)[] {
  const declared = pod ? [...portsOf(pod.containers), ...portsOf(pod.initContainers)] : [];
  return declared.filter(({ name }) => name === wanted).map(({ containerPort }) => containerPort);
}

/** The number on the pod. A named target port is looked up in the given pod. */
export function targetPortOf({ port, targetPort }: ServicePort, pod: PodSpec | undefined): number | undefined {
  return typeof targetPort === "string" ? containerPortsNamed(pod, targetPort)[0] : (targetPort ?? port);
}

const byClusterIp = memoize((services: readonly Service[]) => {
  const index = new Map<string, Service>();
  for (const service of services) for (const ip of clusterIps(service)) index.set(ip, service);
  return index;
});

export function serviceWithClusterIp(cluster: ClusterView, ip: string): Service | undefined {
  return byClusterIp(cluster.all("Service")).get(ip);
}

export const exposedServices = objectSearch("Service", (services) =>
  services.filter(
    (service) => publishedAddresses(service).length > 0 || service.spec.ports.some(({ nodePort }) => nodePort),
  ),
);

/** A Service port that is open to callers outside the cluster. */
export interface Exposure {
  kind: "loadbalancer" | "nodeport";
  service: Service;
  port: ServicePort;
  node?: Node;
}

/** What answers on any of these names for one address. Balancers can share an address, so the port counts too. */
export function exposuresAt(cluster: ClusterView, hosts: string[], port: number): Exposure[] {
  const node = nodeAt(cluster, hosts);
  return exposedServices(cluster).flatMap((service) => {
    const isPublished = publishedAddresses(service).some((address) => hosts.includes(address));
    return tcpPorts(service).flatMap((servicePort): Exposure[] => {
      if (isPublished && servicePort.port === port) return [{ kind: "loadbalancer", service, port: servicePort }];
      return node && servicePort.nodePort === port ? [{ kind: "nodeport", service, port: servicePort, node }] : [];
    });
  });
}
