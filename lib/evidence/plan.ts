import { present, uniqueBy } from "../collections";
import { trustBundleOf } from "../linkerd/roots";
import { qualifiedName } from "../model/objects";
import { probeKey, type ProbeTarget } from "../model/probe";
import type { Snapshot } from "../model/snapshot";
import { isLoopback } from "../net/ip";
import { hostOf } from "../trace/dial/addresses";
import { tracePaths } from "../trace/paths";
import { entryOf } from "../trace/route";
import type { ClusterPaths, LinkPath, Route } from "../trace/types";
import { allRoutes, linkCheckpoints, routeCheckpoints, type Checkpoint } from "./checkpoints";
import { podCheckpoints } from "./flat-network";
import { optedInRequest, requestTarget, type RequestSpec } from "./requests";

export interface PlannedProbe {
  target: ProbeTarget;
  /** Probes of one round are compared with each other, so they run together. A Link has one round. */
  round: string;
  /** PEM. Undefined when the roots of the cluster that it is dialled from were not read. */
  roots: string | undefined;
  /** What to do with no vantage point in that cluster: dial all the same, say that it was not, or leave it out. */
  fromOutside: "dial" | "mention" | "omit";
  /** It says where a route breaks, and never whether. */
  onlyLocates: boolean;
}

export interface AskedRequest extends RequestSpec {
  /** NAMESPACE/NAME */
  mirror: string;
}

export interface ProbePlan {
  probes: PlannedProbe[];
  /** The first cluster that has Links. A process can be on only one cluster's network. */
  caller: string | undefined;
}

function isPublic(route: Route): boolean {
  const { cluster, kind } = entryOf(route);
  const isInCluster = cluster !== null && kind !== "loadbalancer" && kind !== "nodeport";
  return !isLoopback(hostOf(route)) && !isInCluster;
}

function linkProbes(path: LinkPath): PlannedProbe[] {
  const planned = (
    { role, target }: Checkpoint,
    fromOutside: PlannedProbe["fromOutside"],
  ): PlannedProbe | undefined => {
    const cluster = path.clusters.find(({ name, snapshot }) => name === target.cluster && snapshot.source === "live");
    const onlyLocates = !["entry", "dns", "pod"].includes(role);
    return cluster && { target, round: path.id, roots: trustBundleOf(cluster)?.pem, fromOutside, onlyLocates };
  };
  // Whoever may write a Link in a target must not choose what is dialled from the calling cluster.
  const isOwn = path.source.snapshot.farSide === undefined;
  return [
    ...allRoutes(path).flatMap((route) =>
      routeCheckpoints(path, route).map((checkpoint) => {
        const isShown = checkpoint.role === "entry" && route.lane !== "api";
        return planned(checkpoint, isShown ? (isOwn && isPublic(route) ? "dial" : "mention") : "omit");
      }),
    ),
    ...[...linkCheckpoints(path), ...podCheckpoints(path)].map((checkpoint) => planned(checkpoint, "omit")),
  ].filter(present);
}

/** Each is a round of its own, so that applications that time out hold up no Link's probes. */
function requestProbes({ cluster, mirrors }: ClusterPaths, asked: AskedRequest | undefined): PlannedProbe[] {
  return mirrors.flatMap(({ service }): PlannedProbe[] => {
    const spec = asked?.mirror === qualifiedName(service) ? asked : optedInRequest(service);
    const target = spec && requestTarget(cluster, service, spec);
    return target
      ? [{ target, round: probeKey(target), roots: undefined, fromOutside: "mention", onlyLocates: false }]
      : [];
  });
}

/** One probe per distinct endpoint. Only live clusters give targets: never a file or the demo. */
export function planProbes(snapshot: Snapshot, asked?: AskedRequest): ProbePlan {
  const live = tracePaths(snapshot).filter(({ cluster }) => cluster.snapshot.source === "live");
  const links = live.flatMap((paths) => paths.links);
  const askedIn = live.find(({ mirrors }) => mirrors.some(({ service }) => qualifiedName(service) === asked?.mirror));
  const probes = [
    ...links.flatMap(linkProbes),
    ...live.flatMap((paths) => requestProbes(paths, paths === askedIn ? asked : undefined)),
  ];
  return { probes: uniqueBy(probes, ({ target }) => probeKey(target)), caller: links[0]?.source.name };
}
