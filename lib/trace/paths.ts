import { ClusterView } from "../cluster/view";
import { present } from "../collections";
import type { GatewayLane } from "../linkerd/gateway";
import { controllerOf, credentialsServer, linkId, linkPort } from "../linkerd/link";
import { memoize, memoizeByItems, namedCache } from "../memo";
import { REMOTE_GATEWAY_IDENTITY } from "../model/linkerd-keys";
import type { Link } from "../model/objects";
import type { Snapshot } from "../model/snapshot";
import { hostPortOfUrl } from "../net/url";
import { finished, type Steps } from "../steps";
import { seenCallersIn, type Caller, type SeenCallers } from "./callers";
import { addressesOf, knownIps, writtenPort } from "./dial/addresses";
import type { LinkEnds } from "./dial/dial";
import { intendedGateway } from "./dial/far-end";
import { traceExports } from "./exports";
import { traceMirrors, withMembers } from "./mirrors";
import { traceRoute } from "./route";
import { matchTarget } from "./target";
import type { ClusterPaths, LinkPath, MirrorPath, Route } from "./types";

function apiRoutes(ends: LinkEnds): Route[] {
  const server = hostPortOfUrl(credentialsServer(ends.source, ends.link));
  if (!server) return [];
  const ip = knownIps(ends.source, ends.link, server.host)?.[0];
  return [traceRoute(ends, { lane: "api", entry: server.host, ip, port: server.port })];
}

const conditionsOf = memoize(
  ({ status }: Link): LinkPath["conditions"] =>
    new Map(
      [...(status.federatedServices ?? []), ...status.mirrorServices].map(({ remoteRef, conditions }) => [
        `${remoteRef.namespace}/${remoteRef.name}`,
        conditions[0],
      ]),
    ),
);

function traceLink(clusters: ClusterView[], source: ClusterView, link: Link, targets: Snapshot["targets"]): LinkPath {
  const { target, note } = matchTarget(clusters, source, link, targets);
  const ends = { clusters, source, link, target };
  const { addresses, deadEntries } = addressesOf(source, link);
  const routesOf = (lane: GatewayLane): Route[] => {
    const port = linkPort(link, lane) ?? (lane === "traffic" ? writtenPort(source, link) : undefined);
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
    conditions: conditionsOf(link),
    mirrors: [],
    exports: [],
  };
}

export function usesGatewayPath({ mode }: Pick<MirrorPath, "mode">): boolean {
  return mode === "gateway" || mode === "headless";
}

function* traceFleet(
  clusters: ClusterView[],
  targets: Snapshot["targets"],
  seen: SeenCallers,
  caller?: Caller,
): Steps<ClusterPaths[]> {
  const fleet: ClusterPaths[] = [];
  const seenByService = new Map(seen);
  for (const cluster of clusters) {
    const links = cluster.all("Link").map((link) => traceLink(clusters, cluster, link, targets));
    const mirrors = traceMirrors(cluster, links, caller, seenByService);
    for (const mirror of withMembers(mirrors)) mirror.link?.mirrors.push(mirror);
    for (const path of links) path.exports = traceExports(path);
    fleet.push({ cluster, links, mirrors, fleet });
    yield;
  }
  return fleet;
}

/** Empty until a trace has been finished. */
interface KeptTrace {
  fleet?: ClusterPaths[];
}

/** Probes may be planned from a snapshot that has no traffic, so two traces are kept. */
const tracesOf = memoizeByItems<ClusterView, (targets: Snapshot["targets"], seen: SeenCallers) => KeptTrace>(() => {
  const cached = namedCache<KeptTrace>(2);
  return (targets, seen) => cached(targets, JSON.stringify(seen), () => ({}));
});

/**
 * Traces every Link and mirror in a snapshot. Mirrors share their Link's routes. Probes have no part in it, so planning
 * them and judging their results share one trace.
 */
export function tracePaths(snapshot: Snapshot, caller?: Caller): ClusterPaths[] {
  return finished(tracing(snapshot, caller));
}

export function* tracing(snapshot: Snapshot, caller?: Caller): Steps<ClusterPaths[]> {
  const { clusters, targets } = snapshot;
  const [first, ...others] = clusters.map(ClusterView.of);
  if (!first) return [];
  const seen = seenCallersIn(snapshot);
  const kept = caller ? {} : tracesOf([first, ...others])(targets, seen);
  return (kept.fleet ??= yield* traceFleet([first, ...others], targets, seen, caller));
}

/** A controller that cannot use its Link leaves the last Endpoints in place, and those may still work. */
export function keepsOldEndpoints({ source, mirrors }: LinkPath): boolean {
  if (source.isRendered) return false;
  return (
    !source.hasRead("Endpoints") ||
    !source.hasRead("Service") ||
    mirrors.some(({ endpoints }) => !!endpoints?.ready.length && !!endpoints.annotations?.[REMOTE_GATEWAY_IDENTITY])
  );
}
