import { concatenated, groupBy } from "../collections";
import { exportNameOf, isMirror } from "../linkerd/mirror";
import { CONTROL_PLANE_COMPONENT } from "../model/linkerd-keys";
import type { ClusterObject, Kind, Service } from "../model/objects";
import type { PodSpec } from "../model/pod-spec";
import type { ClusterSnapshot, Snapshot } from "../model/snapshot";
import type { Focus } from "./focus";

/** They count only within their own namespace. */
const WORKLOAD_KINDS: Kind[] = [
  "Pod",
  "Deployment",
  "NetworkPolicy",
  "Server",
  "AuthorizationPolicy",
  "ServerAuthorization",
];
/** Any application may have these. */
const ORDINARY_KINDS: Kind[] = [
  ...WORKLOAD_KINDS,
  "Endpoints",
  "EndpointSlice",
  "ServiceProfile",
  "MeshTLSAuthentication",
  "NetworkAuthentication",
];

function isExposed({ spec }: Service): boolean {
  return spec.type === "NodePort" || spec.type === "LoadBalancer";
}

/** Masking leaves arguments only to the programs that a path can lead through. */
function runsKnownProgram({ containers }: PodSpec): boolean {
  return containers.some(({ command, args }) => command.length + args.length > 0);
}

/** Whether rules may read it for another namespace's mirror although it is no hop: Linkerd's own, a relay or an ingress. */
function isInfrastructure(object: ClusterObject): boolean {
  if (object.kind === "Service") return isExposed(object);
  if (object.metadata.labels?.[CONTROL_PLANE_COMPONENT]) return true;
  if (object.kind === "Pod") return runsKnownProgram(object.spec);
  if (object.kind === "Deployment") return runsKnownProgram(object.spec.template.spec);
  return !ORDINARY_KINDS.includes(object.kind);
}

/** By namespace, the names of the mirrors and exports that are left out. */
function otherServices(clusters: ClusterSnapshot[], own: Set<string>): Map<string, Set<string>> {
  const services = concatenated(clusters.map(({ objects }) => objects.filter((one) => one.kind === "Service")));
  const mirrors = services.filter((service) => !own.has(service.metadata.namespace) && isMirror(service));
  const others = new Map(
    [...groupBy(mirrors, ({ metadata }) => metadata.namespace)].map(([namespace, there]) => [
      namespace,
      new Set([...there.map(({ metadata }) => metadata.name), ...there.map((mirror) => exportNameOf(mirror).name)]),
    ]),
  );
  // An export that also takes traffic from outside may be a hop.
  for (const { metadata } of services.filter(isExposed)) others.get(metadata.namespace)?.delete(metadata.name);
  return others;
}

/** By cluster, the namespaces whose workloads are kept. */
function keptNamespaces(clusters: ClusterSnapshot[], wanted: string[]): Map<string, Set<string>> {
  return new Map(
    [...groupBy(clusters, ({ name }) => name)].map(([name, versions]) => {
      const shared = versions.flatMap(({ objects }) => objects.filter(isInfrastructure));
      return [name, new Set([...wanted, ...shared.map(({ metadata }) => metadata.namespace)])];
    }),
  );
}

/**
 * Gives a function that takes the mirrors, exports and applications of other namespaces out of any of these snapshots,
 * the same ones from each. What is in focus keeps its path, and a fleet shrinks to a fraction.
 */
export function surroundingsIn(snapshots: Snapshot[], { mirrors, namespaces }: Focus): (whole: Snapshot) => Snapshot {
  const own = new Set([...namespaces, ...mirrors.map(({ namespace }) => namespace)]);
  const clusters = snapshots.flatMap((snapshot) => snapshot.clusters);
  const others = otherServices(clusters, own);
  const callers = snapshots
    .flatMap(({ proxies }) => proxies)
    .filter(({ sent }) => sent.some(({ service }) => own.has(service.slice(0, service.indexOf("/")))));
  const keptIn = keptNamespaces(clusters, [...own, ...callers.map(({ namespace }) => namespace)]);
  const narrowed = (cluster: ClusterSnapshot): ClusterSnapshot => {
    const kept = keptIn.get(cluster.name);
    const isNear = ({ kind, metadata: { namespace, name } }: ClusterObject): boolean =>
      kind === "Service" || kind === "Endpoints"
        ? !others.get(namespace)?.has(name)
        : !WORKLOAD_KINDS.includes(kind) || !!kept?.has(namespace);
    const events = cluster.events?.filter(({ about }) => kept?.has(about.namespace));
    return { ...cluster, objects: cluster.objects.filter(isNear), events };
  };
  return (whole) => ({
    ...whole,
    clusters: whole.clusters.map(narrowed),
    proxies: whole.proxies.filter(({ cluster, namespace }) => keptIn.get(cluster)?.has(namespace)),
  });
}
