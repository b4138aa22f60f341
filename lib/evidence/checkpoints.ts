// The places along a Link's lanes that can be probed, each at its own address and port.
import { backendsOf } from "../cluster/endpoints";
import { nodeWithAddress } from "../cluster/nodes";
import { isReady, podIps } from "../cluster/pods";
import { clusterIps, publishedAddresses, tcpPorts } from "../cluster/services";
import type { ClusterView } from "../cluster/view";
import { present, unique } from "../collections";
import { resolveService } from "../linkerd/dns";
import { gatewayPodPort, type Gateway, type GatewayLane } from "../linkerd/gateway";
import { credentialsServer } from "../linkerd/link";
import type { ProbeTarget } from "../model/probe";
import type { HopKind, Lane } from "../model/report";
import { isHostName, isIp, isLoopback } from "../net/ip";
import { hostOf, namesIn, namesOf } from "../trace/dial/addresses";
import { controlledLeg, type RelayLeg } from "../trace/relays/relay";
import { entryOf } from "../trace/route";
import type { LinkPath, Route } from "../trace/types";

export type Role =
  /** What callers dial. This one decides whether a route works; the others only say where it breaks. */
  | "entry"
  | "tunnel-server"
  /** The tunnel client's URL, from the client's cluster. */
  | "control-channel"
  | "entry-from-target"
  /** The NodePort behind a balancer, from the target cluster. */
  | "behind-balancer"
  | "gateway"
  /** An exported pod, across a flat network. */
  | "pod"
  /** A mirror's ClusterIP, which goes through kube-proxy. */
  | "mirror"
  /** The calling cluster's own API Service. If even that fails, the origin has no use of ClusterIPs or cluster DNS. */
  | "calibration"
  | "dns";

export interface Checkpoint {
  role: Role;
  lane: Lane;
  hop: HopKind;
  target: ProbeTarget;
}

export function isSendablePath(path: string): boolean {
  return /^\/[!-~]*$/.test(path);
}

/** A lane's probe at some place. A Link whose identity or path could not go on the wire gets none. */
function laneTarget(
  { source, link }: LinkPath,
  lane: Lane,
  from: ClusterView,
  host?: string,
  port?: number,
): ProbeTarget | undefined {
  if (host === undefined || port === undefined) return undefined;
  const where = { cluster: from.name, host, port };
  const {
    gatewayIdentity: identity = "",
    probeSpec: { path = "" },
  } = link.spec;
  if (lane === "traffic") return isHostName(identity) ? { type: "handshake", ...where, identity } : undefined;
  if (lane === "probe") return isSendablePath(path) ? { type: "http", ...where, path } : undefined;
  // Loopback would be the prober's own, and says nothing of the controller's.
  if (isLoopback(host)) return undefined;
  return { type: credentialsServer(source, link)?.startsWith("http:") ? "connect" : "tls", ...where };
}

/** On a node that hosts the gateway, so that it answers whatever the Service's traffic policy. */
function behindBalancer(path: LinkPath, { cluster, pods, ports }: Gateway, lane: GatewayLane): ProbeTarget | undefined {
  const node = cluster.get("Node", "", pods.find(isReady)?.spec.nodeName ?? "");
  const address = node?.status.addresses.find(({ type }) => type === "InternalIP")?.address;
  return laneTarget(path, lane, cluster, address, ports[lane]?.nodePort);
}

/** In path order. The far end is probed from the target cluster, since its addresses mean nothing in the calling one. */
export function routeCheckpoints(path: LinkPath, route: Route): Checkpoint[] {
  const { source, target } = path;
  const { lane, port, arrival, gateway = path.gateway } = route;
  const tunnel = controlledLeg(route)?.relay;
  const server = tunnel?.entry.host;
  const at = (role: Role, hop: HopKind, probe: ProbeTarget | undefined | false): Checkpoint | undefined =>
    probe ? { role, lane, hop, target: probe } : undefined;
  const entryHop = entryOf(route).kind;
  const serverIp = server?.pods.filter(isReady).flatMap(podIps)[0];
  const isServerDialled = server?.pods.flatMap(podIps).includes(hostOf(route));
  const url = tunnel?.control?.url;
  const published =
    arrival?.expectedPort === port
      ? namesOf(route).find(
          (name) =>
            publishedAddresses(arrival.gateway.service).includes(name) ||
            nodeWithAddress(arrival.gateway.cluster, name),
        )
      : undefined;
  // Another Service that holds the probe port may be an application, which gets no request unasked. A relay holds both.
  const holder = arrival?.heldBy;
  if (lane === "probe" && holder && !path.routes.traffic.some((data) => data.arrival?.heldBy === holder)) return [];
  // Nor does a relay's port that it does not forward, and one that routes by server name takes no plain GET.
  // A tunnel's server has no application behind such a port.
  const takesNoGet = ({ entrance, forward }: RelayLeg): boolean => (forward ? !!forward.needsSni : !!entrance);
  if (lane === "probe" && !tunnel && route.relays.some(takesNoGet)) return [];
  return [
    at("entry", entryHop, laneTarget(path, lane, source, hostOf(route), port)),
    at(
      "tunnel-server",
      "tunnel-server",
      server?.cluster === source &&
        laneTarget(path, lane, source, isServerDialled ? hostOf(route) : serverIp, tunnel?.listen),
    ),
    at(
      "control-channel",
      tunnel?.control?.passesIngress ? "ingress" : "tunnel-client",
      lane === "traffic" && target && url && { type: "connect", cluster: target.name, ...url },
    ),
    at("entry-from-target", entryHop, lane === "traffic" && target && laneTarget(path, lane, target, published, port)),
    at(
      "behind-balancer",
      "nodeport",
      lane !== "api" && arrival?.kind === "loadbalancer" && behindBalancer(path, arrival.gateway, lane),
    ),
    at(
      "gateway",
      "gateway",
      gateway &&
        lane !== "api" &&
        laneTarget(
          path,
          lane,
          gateway.cluster,
          backendsOf(gateway.cluster, gateway.service)?.ready[0]?.ip,
          gatewayPodPort(gateway, lane),
        ),
    ),
  ].filter(present);
}

/** The checkpoints that a Link has once, whatever its addresses. All its mirrors lead to one place, so one stands for all. */
export function linkCheckpoints(path: LinkPath): Checkpoint[] {
  const { source, link, mirrors, addresses } = path;
  const mirror = mirrors.find(
    ({ service, mode, endpoints, drift }) =>
      mode !== "remote-discovery" && clusterIps(service).length > 0 && !!endpoints?.ready.length && drift.length === 0,
  )?.service;
  const apiService = source.get("Service", "default", "kubernetes");
  const names = unique(addresses.filter(({ ip }) => ip !== undefined).flatMap(({ entry }) => namesIn(entry))).filter(
    (entry) => !isIp(entry) && !resolveService(source, entry, link.metadata.namespace),
  );
  const [apiIp] = apiService ? clusterIps(apiService) : [];
  if (apiIp === undefined || path.routes.traffic.length === 0) return [];
  const throughMirror = mirror && laneTarget(path, "traffic", source, clusterIps(mirror)[0], tcpPorts(mirror)[0]?.port);
  const checkpoints: (Checkpoint | undefined)[] = [
    {
      role: "calibration",
      lane: "traffic",
      hop: "client",
      target: { type: "tls", cluster: source.name, host: apiIp, port: 443 },
    },
    throughMirror && { role: "mirror", lane: "traffic", hop: "mirror", target: throughMirror },
    ...names.map((host): Checkpoint => ({
      role: "dns",
      lane: "traffic",
      hop: "endpoints",
      target: { type: "dns", cluster: source.name, host, port: 0 },
    })),
  ];
  return checkpoints.filter(present);
}

export function allRoutes({ routes }: LinkPath): Route[] {
  return [...routes.traffic, ...routes.probe, ...routes.api];
}
