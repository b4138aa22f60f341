// Says what state each cluster is in.
import { present } from "../collections";
import type { Measurements } from "../evidence/measurements";
import { isOldFile } from "../evidence/old-files";
import { meshOf } from "../linkerd/mesh";
import type { ClusterReport } from "../model/report";
import type { ClusterPaths } from "../trace/types";
import { certificateReports } from "./certificates";
import { farSideState } from "./far-side";
import { hubOf, memberState } from "./fleet-notices";
import { targetNotice, unusedNotice, whyNoLinks } from "./link-notices";
import type { StateAndNotice } from "./notice";
import { staleRead, troubleReading } from "./read-notices";
import { withSkipped } from "./skipped";

/** A fleet may hold clusters that no Link uses, its hub too. That matters only if there is no Link, or one lacks its target. */
function idleState(own: ClusterPaths, all: ClusterPaths[]): StateAndNotice {
  const links = all.flatMap((paths) => paths.links);
  const [state, notice] = whyNoLinks(own, all);
  const isWorthSaying = links.length === 0 ? !own.cluster.snapshot.farSide : links.some(({ target }) => !target);
  return [state, isWorthSaying ? notice : null];
}

function stateOf(own: ClusterPaths, all: ClusterPaths[]): StateAndNotice {
  const { cluster, links } = own;
  const { farSide } = cluster.snapshot;
  const isTarget = all.some((paths) => paths.links.some(({ target }) => target === cluster));
  const isInUse = links.length > 0 || isTarget;
  if (hubOf(cluster) !== undefined) {
    // A fleet follows every cluster's Links, so they are essential in a target too.
    const trouble = troubleReading(cluster, false);
    return (
      (farSide ? memberState(cluster, farSide, trouble) : trouble) ?? (isInUse ? ["ready", null] : idleState(own, all))
    );
  }
  if (!farSide) return troubleReading(cluster, isTarget) ?? (isInUse ? ["ready", null] : whyNoLinks(own, all));
  const caller = all.find((paths) => paths.cluster.name === farSide.caller)?.cluster ?? cluster;
  const unmatched = `It is read with ${farSide.origin}. No Link matches it, by name or by evidence.`;
  return (
    farSideState(cluster, farSide, caller, troubleReading(cluster, true)) ??
    (isInUse ? ["ready", null] : ["no-links", unusedNotice(cluster, unmatched)])
  );
}

export function clusterReport(paths: ClusterPaths, all: ClusterPaths[], measurements: Measurements): ClusterReport {
  const { cluster } = paths;
  const { snapshot } = cluster;
  const [state, notice] = stateOf(paths, all);
  const reads = Object.entries(snapshot.reads);
  const traffic = measurements.trafficRead(cluster.name);
  return {
    name: cluster.name,
    source: snapshot.source,
    context: cluster.access && !cluster.access.isShared ? cluster.access.context : null,
    isRendered: cluster.isRendered,
    linkerdVersion: meshOf(cluster)?.version ?? null,
    domain: meshOf(cluster)?.clusterDomain ?? null,
    state,
    notice: withSkipped(cluster, notice),
    targetNotice: targetNotice(paths, all),
    staleBecause: staleRead(cluster)?.failure ?? null,
    staleSince:
      reads
        .map(([, read]) => (read.state === "stale" ? read.since : undefined))
        .filter(present)
        .sort()[0] ?? null,
    savedAt: snapshot.savedAt ?? null,
    isOldFile: isOldFile(cluster, measurements.now),
    reads: Object.fromEntries(reads.map(([kind, read]) => [kind, read.state])),
    skipped: snapshot.skipped ?? [],
    certificates: certificateReports(cluster, all, measurements),
    traffic: traffic
      ? { source: traffic.source, pods: traffic.pods, sampledPods: traffic.sampledPods, unread: traffic.unread }
      : null,
  };
}
