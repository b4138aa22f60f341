import { groupBy, present } from "../collections";
import { backendsOf, endpointsOf, type Backends } from "../cluster/endpoints";
import { isHeadless } from "../cluster/services";
import { ClusterView } from "../cluster/view";
import type { GatewayLane } from "../linkerd/gateway";
import { REMOTE_GATEWAY_IDENTITY } from "../linkerd/keys";
import { controllerOf, credentialsServer, linkId, linkPort, targetNameOf } from "../linkerd/link";
import { exportNameOf, mirroredCluster, mirrorsOf, modeOf } from "../linkerd/mirror";
import { meshedPods } from "../linkerd/proxy";
import { type Link, type Pod, type Service } from "../model/objects";
import type { Snapshot } from "../model/snapshot";
import { hostPortOfUrl } from "../net/url";
import { addressesOf, knownIps } from "./addresses";
import { intendedGateway } from "./far-end";
import { traceRoute } from "./route";
import { matchTarget } from "./target";
import type { ClusterPaths, Drift, LinkEnds, LinkPath, MirrorPath, Route } from "./types";

function apiRoutes(ends: LinkEnds): Route[] {
  const server = hostPortOfUrl(credentialsServer(ends.source, ends.link));
  if (!server) return [];
  const ip = knownIps(ends.source, ends.link, server.host)?.[0];
  return [traceRoute(ends, { lane: "api", entry: server.host, ip, port: server.port })];
}

function traceLink(clusters: ClusterView[], source: ClusterView, link: Link, snapshot: Snapshot): LinkPath {
  const { target, note } = matchTarget(clusters, source, link, snapshot.targets);
  const ends = { clusters, source, link, target };
  const { addresses, deadEntries } = addressesOf(source, link);
  const routesOf = (lane: GatewayLane): Route[] => {
    const port = linkPort(link, lane);
    return port === undefined ? [] : addresses.map((address) => traceRoute(ends, { ...address, lane, port }));
  };
  const routes = { traffic: routesOf("traffic"), probe: routesOf("probe"), api: apiRoutes(ends) };
  return {
    ...ends,
    id: linkId(source, link),
    targetNote: note,
    controller: controllerOf(source, link),
    gateway: routes.traffic.map(({ gateway }) => gateway).find(present) ?? intendedGateway(ends),
    addresses,
    deadEntries,
    routes,
    conditions: new Map(
      link.status.mirrorServices.map(({ remoteRef, conditions }) => [
        `${remoteRef.namespace}/${remoteRef.name}`,
        conditions[0],
      ]),
    ),
    mirrors: [],
  };
}

function driftOf({ link, addresses }: LinkPath, { ready, notReady, ports, annotations, object }: Backends): Drift[] {
  const written = [...ready, ...notReady].map(({ ip }) => ip);
  if (written.length === 0) return [];
  const expected = addresses.map(({ ip }) => ip);
  const port = linkPort(link, "traffic");
  const identity = annotations?.[REMOTE_GATEWAY_IDENTITY];
  const { gatewayIdentity } = link.spec;
  const isSlice = object.kind === "EndpointSlice";
  return [
    expected.length > 0 &&
      expected.every(present) &&
      written.some((ip) => !expected.includes(ip)) && {
        field: isSlice ? "endpoints[].addresses" : "subsets[].addresses",
        observed: written.join(","),
        expected: expected.join(","),
      },
    port !== undefined &&
      ports.some((one) => one !== port) && {
        field: isSlice ? "ports[].port" : "subsets[].ports[].port",
        observed: ports.join(","),
        expected: String(port),
      },
    !isSlice &&
      !!gatewayIdentity &&
      identity !== gatewayIdentity && {
        field: `metadata.annotations["${REMOTE_GATEWAY_IDENTITY}"]`,
        observed: identity ?? "absent",
        expected: gatewayIdentity,
      },
  ].filter(present);
}

function traceMirror(source: ClusterView, service: Service, link: LinkPath | undefined, callers: Pod[]): MirrorPath {
  const endpoints = endpointsOf(source, service);
  const target = link?.target;
  const exported = target?.get("Service", service.metadata.namespace, exportNameOf(service).name);
  const mode = modeOf(service);
  // A headless mirror's Endpoints are its per-pod mirrors, not the gateway.
  const followsLink = link && endpoints && !isHeadless(service) && mode !== "remote-discovery";
  return {
    source,
    service,
    mode,
    link,
    callers,
    endpoints,
    drift: followsLink ? driftOf(link, endpoints) : [],
    exported,
    backends: target && exported && backendsOf(target, exported),
  };
}

export function usesGatewayPath({ mode }: MirrorPath): boolean {
  return mode === "gateway" || mode === "headless";
}

/** Traces every Link and mirror in a snapshot. Mirrors share their Link's routes. */
export function tracePaths(snapshot: Snapshot): ClusterPaths[] {
  const clusters = snapshot.clusters.map((cluster) => new ClusterView(cluster));
  return clusters.map((cluster) => {
    const links = cluster.all("Link").map((link) => traceLink(clusters, cluster, link, snapshot));
    const linkByTarget = new Map(links.map((path) => [targetNameOf(path.link), path]));
    const mirrors = [...groupBy(mirrorsOf(cluster), ({ metadata }) => metadata.namespace)].flatMap(
      ([namespace, services]) => {
        const callers = meshedPods(cluster, namespace);
        return services.map((service) =>
          traceMirror(cluster, service, linkByTarget.get(mirroredCluster(service) ?? ""), callers),
        );
      },
    );
    for (const mirror of mirrors) mirror.link?.mirrors.push(mirror);
    return { cluster, links, mirrors };
  });
}

/** A controller that cannot use its Link leaves the last Endpoints in place, and those may still work. */
export function keepsOldEndpoints({ source, mirrors }: LinkPath): boolean {
  return (
    !source.hasRead("Endpoints") ||
    mirrors.some(({ endpoints }) => !!endpoints?.ready.length && !!endpoints.annotations?.[REMOTE_GATEWAY_IDENTITY])
  );
}
