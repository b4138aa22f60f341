// Routes that meet the gateway's Service with no tunnel between: by its balancer, a node, or a flat network.
import { nodeAt } from "../../cluster/nodes";
import { podIps } from "../../cluster/pods";
import { exposuresAt, isHeadless, publishedAddresses } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { present } from "../../collections";
import { dnsNameOf } from "../../linkerd/dns";
import { gatewayPodPort, gatewaysOf, type Gateway, type GatewayLane } from "../../linkerd/gateway";
import { isFormerVm } from "../../linkerd/inlets-operator";
import type { Hop } from "../../model/report";
import { canonicalHost } from "../../net/ip";
import type { HostPort } from "../../net/ports";
import { hostOf, namesOf } from "./addresses";
import type { Arrival, Dial, LinkEnds } from "./dial";
import { gatewayHop, intendedGateway } from "./far-end";
import { hop } from "./hop";

/** k3s publishes node addresses as the balancer's, so one address can lead in by two ways. */
function waysIn(gateway: Gateway, hosts: string[], lane: GatewayLane): Arrival[] {
  const { cluster, service, pods, ports } = gateway;
  const isDialled = (address: string): boolean => hosts.includes(address);
  const isOwn = (address: string): boolean => isDialled(address) && !isFormerVm(cluster, service, address);
  const node = nodeAt(cluster, hosts);
  const ways: (Arrival | false | undefined)[] = [
    publishedAddresses(service).some(isOwn) && {
      kind: "loadbalancer",
      gateway,
      expectedPort: ports[lane]?.port,
    },
    // A floating address that a node holds is in no Node's status, and takes NodePorts like the node's own.
    (node !== undefined || service.spec.externalIPs.map(canonicalHost).some(isOwn)) &&
      service.spec.ports.some(({ nodePort }) => nodePort) && {
        kind: "nodeport",
        gateway,
        node,
        expectedPort: ports[lane]?.nodePort,
      },
    pods.flatMap(podIps).some(isDialled) && { kind: "direct", gateway, expectedPort: gatewayPodPort(gateway, lane) },
  ];
  return ways.filter(present);
}

function findArrival(ends: LinkEnds, target: ClusterView, dial: Dial, lane: GatewayLane): Arrival | undefined {
  const hosts = namesOf(dial);
  const ways = gatewaysOf(target).flatMap((gateway) => waysIn(gateway, hosts, lane));
  const exact = ways.find(({ expectedPort }) => expectedPort === dial.port);
  if (exact) return exact;
  const nearest = ways.find(({ gateway }) => gateway === intendedGateway(ends)) ?? ways[0];
  const holder = exposuresAt(target, hosts, dial.port).find(({ service }) => service !== nearest?.gateway.service);
  return nearest && { ...nearest, heldBy: holder?.service };
}

function entryHops({ kind, gateway, node, heldBy }: Arrival, dial: Dial): Hop[] {
  const { cluster, service } = gateway;
  const dialled: [string, number] = [hostOf(dial), dial.port];
  if (heldBy) {
    return [hop("relay", { cluster, object: heldBy, in: dialled, unresolved: "Another Service uses this port" })];
  }
  if (kind === "direct") return [];
  return [hop(kind, { cluster, object: service, title: node?.metadata.name ?? dial.entry, in: dialled })];
}

/** The host and port to which something beside the gateway should send a lane. */
export function rightUpstream(gateway: Gateway, lane: GatewayLane): HostPort | undefined {
  const port = isHeadless(gateway.service) ? gatewayPodPort(gateway, lane) : gateway.ports[lane]?.port;
  return port === undefined ? undefined : { host: dnsNameOf(gateway.cluster, gateway.service.metadata), port };
}

export function directWay(ends: LinkEnds, dial: Dial): { arrival: Arrival; gateway: Gateway; hops: Hop[] } | undefined {
  if (!ends.target || dial.lane === "api") return undefined;
  const arrival = findArrival(ends, ends.target, dial, dial.lane);
  if (!arrival) return undefined;
  const hops = [...entryHops(arrival, dial), gatewayHop(ends, dial.lane, arrival.gateway)];
  return { arrival, gateway: arrival.gateway, hops };
}
