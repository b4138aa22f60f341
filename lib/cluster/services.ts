import { memoize, present, unique } from "../collections";
import type { Ingress, Node, PodSpec, Service, ServicePort } from "../model/objects";
import { canonicalHost, isIp } from "../net/ip";
import type { ClusterView } from "./view";

export function isHeadless({ spec }: Service): boolean {
  return spec.clusterIP === "None";
}

export function clusterIps({ spec }: Service): string[] {
  return unique([spec.clusterIP, ...spec.clusterIPs].filter(present).filter(isIp).map(canonicalHost));
}

/** The addresses on which a Service or Ingress is published outside its cluster. */
export function publishedAddresses(object: Service | Ingress): string[] {
  const balanced = object.status.loadBalancer.ingress.flatMap(({ ip, hostname }) => [ip, hostname]);
  const external = object.kind === "Service" ? object.spec.externalIPs : [];
  return unique(
    [...balanced, ...external]
      .filter((address) => !!address)
      .filter(present)
      .map(canonicalHost),
  );
}

export function tcpPorts({ spec }: Service): ServicePort[] {
  return spec.ports.filter(({ protocol }) => (protocol ?? "TCP") === "TCP");
}

export function tcpPortNumbers(service: Service): number[] {
  return tcpPorts(service)
    .map(({ port }) => port)
    .filter(present);
}

export function containerPortsNamed(pod: PodSpec | undefined, wanted: string): (number | undefined)[] {
  const declared = [...(pod?.containers ?? []), ...(pod?.initContainers ?? [])].flatMap(({ ports }) => ports);
  return declared.filter(({ name }) => name === wanted).map(({ containerPort }) => containerPort);
}

/** The number on the pod. A named target port is looked up in the given pod. */
export function targetPortOf({ port, targetPort }: ServicePort, pod: PodSpec | undefined): number | undefined {
  return typeof targetPort === "string" ? containerPortsNamed(pod, targetPort)[0] : (targetPort ?? port);
}

const servicesByClusterIp = memoize(
  (cluster: ClusterView) =>
    new Map(cluster.all("Service").flatMap((service) => clusterIps(service).map((ip) => [ip, service] as const))),
);

export function serviceWithClusterIp(cluster: ClusterView, ip: string): Service | undefined {
  return servicesByClusterIp(cluster).get(ip);
}

export const exposedServices = memoize((cluster: ClusterView) =>
  cluster
    .all("Service")
    .filter((service) => publishedAddresses(service).length > 0 || service.spec.ports.some(({ nodePort }) => nodePort)),
);

const nodesByAddress = memoize(
  (cluster: ClusterView) =>
    new Map(
      cluster
        .all("Node")
        .flatMap((node) => node.status.addresses.map(({ address }) => [canonicalHost(address), node] as const)),
    ),
);

export function nodeWithAddress(cluster: ClusterView, address: string): Node | undefined {
  return nodesByAddress(cluster).get(address);
}

/** A Service port that is open to callers outside the cluster. */
export interface Exposure {
  kind: "loadbalancer" | "nodeport";
  service: Service;
  port: ServicePort;
  node?: Node;
}

/** What answers on any of these names for one address. Balancers can share an address, so the port counts too. */
export function exposuresAt(cluster: ClusterView, hosts: string[], port: number): Exposure[] {
  const node = hosts.map((host) => nodeWithAddress(cluster, host)).find(present);
  return exposedServices(cluster).flatMap((service) => {
    const isPublished = publishedAddresses(service).some((address) => hosts.includes(address));
    return tcpPorts(service).flatMap((servicePort): Exposure[] => {
      if (isPublished && servicePort.port === port) return [{ kind: "loadbalancer", service, port: servicePort }];
      return node && servicePort.nodePort === port ? [{ kind: "nodeport", service, port: servicePort, node }] : [];
    });
  });
}

export function isNodeReady({ status }: Node): boolean {
  return status.conditions.every(({ type, status }) => type !== "Ready" || status === "True");
}

/** The address by which another cluster is most likely to reach a node. */
export function nodeAddress({ status }: Node): string | undefined {
  const ofType = (wanted: string): string | undefined => status.addresses.find(({ type }) => type === wanted)?.address;
  return ofType("ExternalIP") ?? ofType("InternalIP");
}
