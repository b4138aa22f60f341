// Which objects a verdict rests on, and how closely.
import { selectedPods, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { present } from "../collections";
import { controlPlaneNamespace } from "../linkerd/mesh";
import { isNamedBy } from "../model/mirror-id";
import { refOf, subjectKey, type ClusterObject, type Kind, type ObjectRef, type Pod } from "../model/objects";
import type { Report } from "../model/report";
import type { Snapshot } from "../model/snapshot";
import { homeOf, withMembers } from "../trace/mirrors";
import { tracePaths } from "../trace/paths";
import { inFocus, type Focus } from "./focus";

export interface PlacedRef extends ObjectRef {
  cluster: string;
}

/** Closest first. */
export const CLOSENESS = ["path", "setting", "workload"] as const;
export type Closeness = (typeof CLOSENESS)[number];

/** An object of any other kind is a setting, which can apply to all of its namespace. */
const SINGLE_KINDS: Kind[] = ["Link", "Service", "Endpoints", "EndpointSlice", "Pod", "Deployment", "Node", "Lease"];

function keyOf(cluster: string, object: ObjectRef | ClusterObject): string {
  return `${cluster} ${subjectKey(object)}`;
}

function placed(cluster: string, { kind, namespace, name }: ObjectRef): PlacedRef[] {
  const own = { cluster, kind, namespace, name };
  // A Service leads wherever its Endpoints say.
  return kind === "Service" ? [own, { ...own, kind: "Endpoints" }] : [own];
}

/** The objects that are on the three lanes, or in the findings' evidence. */
export function pathObjects(report: Report, focus: Focus): PlacedRef[] {
  const { mirrors, links, findings } = inFocus(report, focus);
  const paths = [
    ...mirrors.flatMap((mirror) => [mirror, ...mirror.members]),
    ...links.flatMap(({ lanes, branches }) => [...Object.values(lanes), ...branches]),
  ];
  return [
    ...findings.flatMap(({ evidence }) => evidence).flatMap((object) => placed(object.cluster, object)),
    ...links.flatMap((link) => placed(link.cluster, { ...link, kind: "Link" })),
    ...mirrors.flatMap(({ cluster, reachedThrough }) => reachedThrough.flatMap((object) => placed(cluster, object))),
    ...paths
      .flatMap((path) => path?.hops ?? [])
      .flatMap(({ cluster, object }) => (cluster && object ? placed(cluster, object) : [])),
  ];
}

export class ObjectsRead {
  readonly clusters = new Set<string>();
  private readonly onPath = new Set<string>();
  private readonly workloads = new Set<string>();
  private readonly namespaces = new Set<string>();
  private readonly controlPlanes = new Set<string>();
  /** Read from outside those namespaces. */
  private readonly referred = new Set<string>();

  constructor(private readonly focus: Focus) {}

  add(snapshot: Snapshot, report: Report): void {
    const traced = tracePaths(snapshot);
    const objects = pathObjects(report, this.focus);
    const ownLinks = inFocus(report, this.focus).links;
    const linkIds = ownLinks.map(({ id }) => id);
    const homes = [...this.focus.mirrors, ...ownLinks, ...ownLinks.map(({ target }) => target)];
    for (const { cluster } of homes) if (cluster !== null) this.clusters.add(cluster);
    for (const { cluster, links, mirrors } of traced) {
      for (const object of objects) if (object.cluster === cluster.name) this.addPathObject(cluster, object);
      for (const { id, controller } of links) if (linkIds.includes(id)) this.addPods(cluster, controller.pods);
      const own = mirrors.filter(({ service }) =>
        this.focus.mirrors.some((id) => isNamedBy(id, { ...service.metadata, cluster: cluster.name })),
      );
      for (const mirror of withMembers(own)) {
        this.addPods(cluster, mirror.callers);
        this.addPods(homeOf(mirror) ?? cluster, mirror.exportedPods);
      }
    }
  }

  closenessOf(cluster: string, object: ClusterObject): Closeness | undefined {
    const { kind, metadata } = object;
    const key = keyOf(cluster, object);
    if (this.onPath.has(key)) return "path";
    const home = `${cluster} ${kind === "Namespace" ? metadata.name : metadata.namespace}`;
    if (!SINGLE_KINDS.includes(kind))
      return this.namespaces.has(home) || this.referred.has(key) ? "setting" : undefined;
    const workload = kind === "Pod" ? keyOf(cluster, workloadOf(object)) : key;
    const isRead = this.onPath.has(workload) || this.workloads.has(workload) || this.controlPlanes.has(home);
    return isRead ? "workload" : undefined;
  }

  private addPathObject(cluster: ClusterView, object: ObjectRef): void {
    this.onPath.add(keyOf(cluster.name, object));
    this.addNamespace(cluster, object.namespace);
    this.addNamespace(cluster, controlPlaneNamespace(cluster));
    this.controlPlanes.add(`${cluster.name} ${controlPlaneNamespace(cluster)}`);
    const service = object.kind === "Service" && cluster.get("Service", object.namespace, object.name);
    if (service) this.addPods(cluster, selectedPods(cluster, service));
  }

  private addPods(cluster: ClusterView, pods: readonly Pod[]): void {
    for (const pod of pods) {
      const node = cluster.get("Node", "", pod.spec.nodeName ?? "");
      for (const one of [workloadOf(pod), node && refOf(node)].filter(present))
        this.workloads.add(keyOf(cluster.name, one));
      this.addNamespace(cluster, pod.metadata.namespace);
    }
  }

  private addNamespace(cluster: ClusterView, name: string): void {
    if (this.namespaces.has(`${cluster.name} ${name}`)) return;
    this.namespaces.add(`${cluster.name} ${name}`);
    for (const { spec } of cluster.inNamespace("AuthorizationPolicy", name))
      for (const required of spec.requiredAuthenticationRefs)
        this.referred.add(keyOf(cluster.name, { ...required, namespace: required.namespace ?? name }));
  }
}
