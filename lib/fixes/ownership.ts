import type { ClusterView } from "../cluster/view";
import { meshOf, type Mesh } from "../linkerd/mesh";
import { isKind } from "../model/kinds";
import { ARGO_INSTANCE, ARGO_TRACKING_ID, FLUX_LABELS, HELM_RELEASE } from "../model/foreign-keys";
import { CREATED_BY } from "../model/linkerd-keys";
import type { ClusterObject, ObjectRef } from "../model/objects";
import { asCode } from "../text";

/** The tool that will put an object back the way it was. */
export function ownerOf({ metadata }: ClusterObject): string | undefined {
  const { labels, annotations } = metadata;
  const argo = annotations?.[ARGO_TRACKING_ID]?.split(":")[0] ?? labels?.[ARGO_INSTANCE];
  const flux = FLUX_LABELS.map((key) => labels?.[key]).find(Boolean);
  const helm = annotations?.[HELM_RELEASE];
  if (argo) return `Argo CD application ${asCode(argo)}`;
  if (flux) return `Flux resource ${asCode(flux)}`;
  return helm ? `Helm release ${asCode(helm)}` : undefined;
}

/** A note on what to change at the source as well, if a tool owns the object. */
export function ownerNotes(cluster: ClusterView, { kind, namespace, name }: ObjectRef, change: string): string[] {
  const object = isKind(kind) ? cluster.get(kind, namespace, name) : undefined;
  const owner = object && ownerOf(object);
  return owner
    ? [`${owner} owns ${kind} ${asCode(name)} and will revert this. In its values or manifests, ${change}.`]
    : [];
}

/** What rendered Linkerd's chart, unless the linkerd CLI did. `linkerd upgrade` refuses such an install. */
export function installOwner({ configMap }: Mesh): string | undefined {
  const { labels, annotations } = configMap.metadata;
  const isFromChart =
    annotations?.[CREATED_BY]?.startsWith("linkerd/helm") === true ||
    labels?.["app.kubernetes.io/managed-by"] === "Helm";
  return ownerOf(configMap) ?? (isFromChart ? "The tool that renders Linkerd's Helm chart" : undefined);
}

export function isFromChart(cluster: ClusterView): boolean {
  const mesh = meshOf(cluster);
  return mesh !== undefined && installOwner(mesh) !== undefined;
}
