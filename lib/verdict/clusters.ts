// Says what state each cluster is in, and what to do about one that shows nothing.
import { present } from "../collections";
import type { ClusterView } from "../cluster/view";
import { commandOfParts } from "../fixes/shell";
import { step, type Stage } from "../fixes/steps";
import type { Measurements } from "../evidence/measurements";
import { meshOf } from "../linkerd/mesh";
import { ALL_KINDS, DUMP_COMMAND, resourceName } from "../model/kinds";
import type { Kind } from "../model/objects";
import type { Read, ReadState } from "../model/snapshot";
import type { ClusterPaths } from "../trace/types";
import { certificateReports } from "./certificates";
import { isOldFile } from "./doubts";
import { farSideState, type StateAndNotice } from "./far-side";
import type { ClusterReport, Notice } from "../model/report";

/** Without these nothing can be drawn, though a target needs no Links. Any other kind only leaves some rules not evaluated. */
const ESSENTIAL: Kind[] = ["Link", "Service"];

function notice(cluster: ClusterView, title: string, cause: string, nextStep: string, command?: Stage): Notice {
  return { title, cause, nextStep, ...commandOfParts(command ? [step(cluster, "", [command])] : []) };
}

function troubleReading(cluster: ClusterView, isTarget: boolean): StateAndNotice | undefined {
  const { name, snapshot } = cluster;
  const essential = (state: ReadState): [Kind, Read] | undefined =>
    (isTarget ? ESSENTIAL.slice(1) : ESSENTIAL)
      .map((kind): [Kind, Read] | undefined => {
        const read = snapshot.reads[kind];
        return read?.state === state ? [kind, read] : undefined;
      })
      .find(present);

  const stale = ALL_KINDS.find((kind) => snapshot.reads[kind]?.state === "stale");
  if (stale)
    return [
      "stale",
      notice(
        cluster,
        `Cannot read ${name} any more`,
        snapshot.reads[stale]?.message ?? "",
        "What is shown of it is old. It catches up by itself once this command says yes.",
        // This fails alike for a lost connection, expired credentials and a role that was taken away.
        ["kubectl", "auth", "can-i", "list", resourceName(stale), "--all-namespaces"],
      ),
    ];
  const unauthorized = essential("unauthorized");
  if (unauthorized)
    return [
      "unauthorized",
      notice(
        cluster,
        `Cannot sign in to ${name}`,
        unauthorized[1].message ?? "",
        "Sign in again or renew the credentials in the kubeconfig, until this command works.",
        ["kubectl", "get", "namespaces"],
      ),
    ];
  const unreachable = essential("unreachable");
  if (unreachable)
    return [
      "unreachable",
      notice(
        cluster,
        `Cannot connect to ${name}`,
        unreachable[1].message ?? "",
        "Check the server's address, and any VPN or proxy, until this command works.",
        ["kubectl", "get", "--raw", "/version"],
      ),
    ];
  const forbidden = essential("forbidden");
  if (forbidden) {
    const resource = resourceName(forbidden[0]);
    return [
      "forbidden",
      notice(
        cluster,
        `Not allowed to read ${name}`,
        forbidden[1].message ?? "",
        `Ask for a ClusterRole with get, list and watch on ${resource}, or use another context.`,
        ["kubectl", "auth", "can-i", "list", resource, "--all-namespaces"],
      ),
    ];
  }
  if (snapshot.reads.Service?.state === "not-in-dump" && !cluster.isRendered) {
    return [
      "ready",
      notice(
        cluster,
        `No Services in the dump of ${name}`,
        "Without them, no mirror or gateway can be seen.",
        "Dump the cluster with this command.",
        DUMP_COMMAND,
      ),
    ];
  }
  return Object.values(snapshot.reads).some(({ state }) => state === "loading") ? ["loading", null] : undefined;
}

function whyNoLinks(cluster: ClusterView): StateAndNotice {
  const { name, snapshot } = cluster;
  const links = snapshot.reads.Link?.state;
  if (links === "not-in-dump") {
    return [
      "no-links",
      notice(
        cluster,
        `No Links in the dump of ${name}`,
        "Links live in the calling cluster. This dump is of another, or was made without them.",
        "Dump the calling cluster with this command.",
        DUMP_COMMAND,
      ),
    ];
  }
  if (links !== "not-served") {
    return [
      "no-links",
      notice(
        cluster,
        `No Links in ${name}`,
        "Links live in the calling cluster, and this one has none.",
        "Choose the calling cluster with --context, or link one with linkerd multicluster link-gen.",
        "kubectl config get-contexts",
      ),
    ];
  }
  if (cluster.hasRead("ConfigMap") && !meshOf(cluster)) {
    return [
      "no-linkerd",
      notice(
        cluster,
        `Linkerd is not installed in ${name}`,
        "The cluster has no linkerd-config ConfigMap and no Link CRD.",
        "Choose a cluster that runs Linkerd with --context.",
        "kubectl config get-contexts",
      ),
    ];
  }
  return [
    "no-link-crd",
    notice(
      cluster,
      `No Link CRD in ${name}`,
      "The cluster does not serve links.multicluster.linkerd.io, so Linkerd's multicluster extension is not installed.",
      "Choose the calling cluster with --context, or apply the output of this command.",
      ["linkerd", "multicluster", "install"],
    ),
  ];
}

function whyUnused(cluster: ClusterView, origin: string): StateAndNotice {
  return [
    "no-links",
    notice(
      cluster,
      `No Link leads to ${cluster.name}`,
      `It is read with ${origin}, and matches no Link by name or by evidence.`,
      `If one does lead there, say which with --target LINK=${cluster.name}.`,
    ),
  ];
}

function stateOf({ cluster, links }: ClusterPaths, all: ClusterPaths[]): StateAndNotice {
  const { farSide } = cluster.snapshot;
  const isTarget = all.some((paths) => paths.links.some(({ target }) => target === cluster));
  const isInUse = links.length > 0 || isTarget;
  if (!farSide) return troubleReading(cluster, isTarget) ?? (isInUse ? ["ready", null] : whyNoLinks(cluster));
  const caller = all.find((paths) => paths.cluster.name === farSide.caller)?.cluster ?? cluster;
  return (
    farSideState(cluster, farSide, caller, troubleReading(cluster, true)) ??
    (isInUse ? ["ready", null] : whyUnused(cluster, farSide.origin))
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
    context: cluster.access?.context ?? null,
    isRendered: cluster.isRendered,
    linkerdVersion: meshOf(cluster)?.version ?? null,
    state,
    notice,
    staleSince:
      reads
        .map(([, read]) => (read.state === "stale" ? read.since : undefined))
        .filter(present)
        .sort()[0] ?? null,
    savedAt: snapshot.savedAt ?? null,
    isOldFile: isOldFile(cluster, measurements.now),
    reads: Object.fromEntries(reads.map(([kind, read]) => [kind, read.state])),
    certificates: certificateReports(cluster, all, measurements),
    traffic: traffic
      ? { source: traffic.source, pods: traffic.pods, sampledPods: traffic.sampledPods, unread: traffic.unread }
      : null,
  };
}
