import { concatenated, groupBy } from "../collections";
import { exportNameOf, isMirror } from "../linkerd/mirror";
import type { MirrorId } from "../model/mirror-id";
import type { ClusterObject } from "../model/objects";
import type { Snapshot } from "../model/snapshot";

/**
 * A snapshot without the mirrors of other namespaces and their exports. It gives this mirror the same path, and on a
 * fleet is diagnosed in a fraction of the time.
 */
export function surroundingsOf(snapshot: Snapshot, { namespace: own }: MirrorId): Snapshot {
  const services = concatenated(
    snapshot.clusters.map(({ objects }) => objects.filter((one) => one.kind === "Service")),
  );
  const mirrors = services.filter((service) => service.metadata.namespace !== own && isMirror(service));
  const othersIn = new Map(
    [...groupBy(mirrors, ({ metadata }) => metadata.namespace)].map(([namespace, there]) => [
      namespace,
      new Set([...there.map(({ metadata }) => metadata.name), ...there.map((mirror) => exportNameOf(mirror).name)]),
    ]),
  );
  // An export that also takes traffic from outside may be a hop.
  for (const { metadata, spec } of services)
    if (spec.type === "NodePort" || spec.type === "LoadBalancer")
      othersIn.get(metadata.namespace)?.delete(metadata.name);
  const isNear = ({ kind, metadata }: ClusterObject): boolean =>
    (kind !== "Service" && kind !== "Endpoints") || !othersIn.get(metadata.namespace)?.has(metadata.name);
  return {
    ...snapshot,
    clusters: snapshot.clusters.map((cluster) => ({ ...cluster, objects: cluster.objects.filter(isNear) })),
  };
}
