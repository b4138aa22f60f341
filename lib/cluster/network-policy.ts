// Whether NetworkPolicies shut a connection out. Whatever cannot be told counts as allowed.
import type { NetworkPeer, NetworkPort } from "../model/network-policy";
import type { NetworkPolicy, Pod } from "../model/objects";
import { inNetworks } from "../net/ip";
import { podIps } from "./pods";
import { matches } from "./selectors";
import { containerPortsNamed } from "./services";
import type { ClusterView } from "./view";

export type Direction = "Ingress" | "Egress";

/** The other end of a connection: a pod of the same cluster, an address outside that may be unknown, or anything. */
export type Party = { pod: Pod } | { ip: string | undefined } | "anyone";

export interface Connection {
  direction: Direction;
  party: Party;
  port: number;
  protocol?: "UDP";
}

function isolates({ spec }: NetworkPolicy, pod: Pod, direction: Direction): boolean {
  const implied = spec.egress.length > 0 ? ["Ingress", "Egress"] : ["Ingress"];
  const selectsPod = spec.podSelector === undefined || matches(spec.podSelector, pod.metadata.labels);
  return selectsPod && (spec.policyTypes.length > 0 ? spec.policyTypes : implied).includes(direction);
}

export function policiesOn(cluster: ClusterView, pod: Pod, direction: Direction): NetworkPolicy[] {
  if (pod.spec.hostNetwork) return [];
  return cluster.inNamespace("NetworkPolicy", pod.metadata.namespace).filter((one) => isolates(one, pod, direction));
}

function isPeer(cluster: ClusterView, home: string, peer: NetworkPeer, party: Party): boolean {
  const { ipBlock, namespaceSelector, podSelector } = peer;
  if (party === "anyone") return true;
  if (ipBlock) {
    const ips = "pod" in party ? podIps(party.pod) : party.ip === undefined ? [] : [party.ip];
    return ips.length === 0 || ips.some((ip) => inNetworks(ip, [ipBlock.cidr]) && !inNetworks(ip, ipBlock.except));
  }
  if (!("pod" in party)) return false;
  const { namespace, labels } = party.pod.metadata;
  const space = cluster.get("Namespace", "", namespace);
  const inNamespace = namespaceSelector
    ? !space || matches(namespaceSelector, { "kubernetes.io/metadata.name": namespace, ...space.metadata.labels })
    : namespace === home;
  return inNamespace && (podSelector === undefined || matches(podSelector, labels));
}

function isPort(
  { protocol = "TCP", port, endPort }: NetworkPort,
  wanted: Connection,
  listener: Pod | undefined,
): boolean {
  if (protocol !== (wanted.protocol ?? "TCP")) return false;
  if (typeof port === "string") return !listener || containerPortsNamed(listener.spec, port).includes(wanted.port);
  return port === undefined || (port <= wanted.port && wanted.port <= (endPort ?? port));
}

/** The policies that isolate a pod, if none of them allows the connection. */
export function blockingPolicies(cluster: ClusterView, pod: Pod, connection: Connection): NetworkPolicy[] {
  const { direction, party } = connection;
  const policies = policiesOn(cluster, pod, direction);
  const listener = direction === "Ingress" ? pod : party !== "anyone" && "pod" in party ? party.pod : undefined;
  const allows = (peers: readonly NetworkPeer[], ports: readonly NetworkPort[]): boolean =>
    (peers.length === 0 || peers.some((peer) => isPeer(cluster, pod.metadata.namespace, peer, party))) &&
    (ports.length === 0 || ports.some((port) => isPort(port, connection, listener)));
  const isAllowed = policies.some(({ spec }) =>
    direction === "Ingress"
      ? spec.ingress.some(({ from, ports }) => allows(from, ports))
      : spec.egress.some(({ to, ports }) => allows(to, ports)),
  );
  return isAllowed ? [] : policies;
}
