// Signs in the configuration that a connection is shut out. None is proof: a plugin may not enforce a NetworkPolicy.
import { blockingPolicies, policiesOn, type Connection, type Party } from "../../cluster/network-policy";
import { isReady, podIps, selectedPods, workloadOf } from "../../cluster/pods";
import { targetPortOf, tcpPorts } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { groupBy, only, present, unique, uniqueBy } from "../../collections";
import { allowConnections, widenSourceRanges } from "../../fixes/network";
import { gatewayPodPort } from "../../linkerd/gateway";
import { destinationOf } from "../../linkerd/mesh";
import { PROXY_INBOUND_PORT } from "../../model/linkerd-keys";
import type { NetworkPolicy, Pod } from "../../model/objects";
import type { Evidence, HopKind } from "../../model/report";
import { inNetworks, isIp, isPrivate } from "../../net/ip";
import { listed } from "../../text";
import { usesGatewayPath } from "../../trace/paths";
import { controlledLeg } from "../../trace/relays/relay";
import type { LinkPath, MirrorPath, Route } from "../../trace/types";
import { evidence, subjectOf } from "./evidence";
import { gatewayRoutes, onMirror, onRoute } from "./places";
import type { Fault } from "./rule";

const DISCOVERY_PORT = 8086;
const DNS_PORT = 53;
const UNLESS_IGNORED = "Connections time out, if the cluster's network plugin enforces NetworkPolicies.";

/** Some connections of one pod that its policies do not allow. */
interface Block {
  cluster: ClusterView;
  pod: Pod;
  connections: Connection[];
  policies: NetworkPolicy[];
}

function blockOf(cluster: ClusterView, pod: Pod, wanted: Connection[]): Block | undefined {
  const connections = wanted.filter((connection) => blockingPolicies(cluster, pod, connection).length > 0);
  if (connections.length === 0) return undefined;
  const policies = unique(connections.flatMap((connection) => blockingPolicies(cluster, pod, connection)));
  return { cluster, pod, connections, policies };
}

function described({ cluster, pod, connections, policies }: Block): Pick<Fault, "summary" | "evidence" | "fixes"> {
  const ports = listed(unique(connections.map(({ port }) => port)));
  const isEgress = connections[0]?.direction === "Egress";
  const name = workloadOf(pod).name;
  return {
    summary: `the NetworkPolicy ${listed(policies.map(({ metadata }) => metadata.name))} in ${cluster.name} does not let ${isEgress ? `${name} out to` : `calls in to ${name} on`} port ${ports}`,
    evidence: policies.map((policy): Evidence =>
      evidence(
        cluster,
        policy,
        isEgress ? "spec.egress" : "spec.ingress",
        "no rule that allows it",
        `one for port ${ports}`,
      ),
    ),
    fixes: [allowConnections(cluster, pod, connections)],
  };
}

/** Behind NAT, the address that a balancer sees is in no object. It is known only from nodes of its own kind. */
function egressAddresses({ source }: LinkPath, route: Route): string[] {
  const addresses = source
    .all("Node")
    .flatMap(({ status }) => status.addresses.map(({ address }) => address))
    .filter(isIp);
  const isInternal = route.ip !== undefined && isPrivate(route.ip);
  return addresses.filter((address) => isPrivate(address) === isInternal);
}

export function sourceRangesHint(path: LinkPath): Fault[] {
  const { source, gateway } = path;
  const ranges = gateway?.service.spec.loadBalancerSourceRanges.map((range) => range.trim()) ?? [];
  if (!gateway || ranges.length === 0) return [];
  const routes = gatewayRoutes(path).filter((route) => {
    const known = egressAddresses(path, route);
    const possible = [...known, ...path.controller.pods.flatMap(podIps)];
    return (
      route.arrival?.kind === "loadbalancer" &&
      known.length > 0 &&
      !possible.some((address) => inNetworks(address, ranges))
    );
  });
  if (!routes[0]) return [];
  const { cluster, service } = gateway;
  const addresses = egressAddresses(path, routes[0]);
  return [
    {
      subject: `${path.id}/source-ranges`,
      effect: "suspect",
      places: routes.map((route) => onRoute(path, route)),
      summary: `the loadBalancerSourceRanges of ${cluster.name}'s gateway cover no node of ${source.name}`,
      explanation: `The balancer drops what comes from elsewhere. If ${source.name} goes out through NAT in one of those ranges, this is no fault; a probe from it tells.`,
      evidence: [
        evidence(cluster, service, "spec.loadBalancerSourceRanges", ranges.join(","), `also ${listed(addresses, 3)}`),
      ],
      fixes: [widenSourceRanges(cluster, service, addresses, source.name)],
    },
  ];
}

export function gatewayPolicyHint(path: LinkPath): Fault[] {
  const { gateway } = path;
  const pod = gateway?.pods.find(isReady);
  if (!gateway || !pod) return [];
  const connectionOf = (route: Route): Connection[] => {
    const [{ lane }, tunnel] = [route, controlledLeg(route)];
    const port = lane === "api" ? undefined : gatewayPodPort(gateway, lane);
    const client = tunnel?.last.host?.pods[0];
    const party: Party = tunnel ? (client ? { pod: client } : "anyone") : { ip: undefined };
    return port === undefined ? [] : [{ direction: "Ingress", party, port }];
  };
  const routes = gatewayRoutes(path).filter(
    (route) => (controlledLeg(route) ?? route.arrival) && blockOf(gateway.cluster, pod, connectionOf(route)),
  );
  const block = blockOf(
    gateway.cluster,
    pod,
    uniqueBy(routes.flatMap(connectionOf), ({ port }) => port),
  );
  if (!block) return [];
  return [
    {
      subject: `${subjectOf(gateway.cluster, gateway.service)}/network-policy`,
      effect: "suspect",
      places: routes.map((route) => onRoute(path, route, "gateway")),
      explanation: `${UNLESS_IGNORED} A probe from the calling cluster tells.`,
      ...described(block),
    },
  ];
}

/** The ports on a mirror's pods. A proxy may take an opaque port's calls on its own. */
function podPorts({ exported }: MirrorPath, pod: Pod | undefined): number[] {
  return exported
    ? tcpPorts(exported)
        .map((port) => targetPortOf(port, pod?.spec))
        .filter(present)
    : [];
}

function connectionsOut(mirror: MirrorPath): Connection[] {
  const { source, link, backends } = mirror;
  const to = (party: Party, port: number): Connection => ({ direction: "Egress", party, port });
  const [destination] = destinationOf(source).pods;
  const far = usesGatewayPath(mirror)
    ? (link?.routes.traffic ?? []).flatMap((route) => {
        const { ip, port, clusterIpOf } = route;
        const tunnel = controlledLeg(route)?.relay;
        const server = tunnel?.entry.cluster === source ? tunnel.entry.host?.pods[0] : undefined;
        if (server) return [to({ pod: server }, tunnel?.listen ?? port)];
        return clusterIpOf ? [] : [to({ ip }, port)];
      })
    : (backends?.ready.slice(0, 1) ?? []).flatMap(({ ip }) =>
        podPorts(mirror, undefined).map((port) => to({ ip }, port)),
      );
  return [
    ...far,
    ...(destination ? [to({ pod: destination }, DISCOVERY_PORT)] : []),
    { ...to("anyone", DNS_PORT), protocol: "UDP" },
  ];
}

function blockOnCallers(mirror: MirrorPath): Block | undefined {
  const { source, callers, namedCaller } = mirror;
  if (!callers.some((pod) => policiesOn(source, pod, "Egress").length > 0)) return undefined;
  const wanted = connectionsOut(mirror);
  // Pods that were not asked about may never call the mirror, so it takes all of them.
  if (namedCaller.length === 0 && !callers.every((pod) => blockOf(source, pod, wanted))) return undefined;
  return callers.map((pod) => blockOf(source, pod, wanted)).find(present);
}

function blockOnPods(mirror: MirrorPath): Block | undefined {
  const { link, exported, callers } = mirror;
  const target = link?.target;
  const pod = target && exported && selectedPods(target, exported).find(isReady);
  const gatewayPod = link?.gateway?.pods.find(isReady);
  if (!target || !pod || (usesGatewayPath(mirror) && !gatewayPod)) return undefined;
  const party: Party =
    usesGatewayPath(mirror) && gatewayPod
      ? { pod: gatewayPod }
      : { ip: callers.length === 1 ? only(callers.flatMap(podIps)) : undefined };
  const from = (port: number): Connection => ({ direction: "Ingress", party, port });
  const wanted = podPorts(mirror, pod).map(from);
  const block = blockOf(target, pod, wanted);
  // A port or two that a policy keeps for monitoring is no fault.
  const isShut = block?.connections.length === wanted.length && blockOf(target, pod, [from(PROXY_INBOUND_PORT)]);
  return isShut ? block : undefined;
}

export function mirrorPolicyHints({ source, target, mirrors }: LinkPath): Fault[] {
  const sides: [ClusterView | undefined, (mirror: MirrorPath) => Block | undefined, HopKind][] = [
    [source, blockOnCallers, "mirror"],
    [target, blockOnPods, "pods"],
  ];
  return sides.flatMap(([cluster, blockOn, into]) => {
    if (!cluster?.all("NetworkPolicy").length) return [];
    const blocked = mirrors
      .map((mirror) => {
        const block = blockOn(mirror);
        return block && { mirror, block };
      })
      .filter(present);
    const subjectFor = ({ block }: (typeof blocked)[number]): string =>
      `${subjectOf(cluster, workloadOf(block.pod))}/${into === "mirror" ? "egress" : "ingress"}/${block.connections.map(({ port }) => port).join("+")}`;
    return [...groupBy(blocked, subjectFor)].map(([subject, own]): Fault => ({
      subject,
      effect: "suspect",
      places: own.map(({ mirror }) => ({
        ...onMirror(mirror, into),
        concernsCallers: into === "mirror" || !usesGatewayPath(mirror),
      })),
      explanation: `${UNLESS_IGNORED}${into === "mirror" ? ` A caller needs DNS, Linkerd's destination controller on ${DISCOVERY_PORT}, and the mirror's endpoints.` : ""} Our own probes do not come this way.`,
      ...described(own[0].block),
    }));
  });
}
