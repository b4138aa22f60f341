import type { ClusterView } from "../cluster/view";
import { isKind } from "../model/kinds";
import { ARGO_TRACKING_ID, HELM_RELEASE } from "../model/mask";
import type { ClusterObject, ObjectRef } from "../model/objects";

/** The tool that will put an object back the way it was. */
export function ownerOf({ metadata }: Exclude<ClusterObject, { kind: "Node" }>): string | undefined {
  const { labels, annotations } = metadata;
  const argo = annotations?.[ARGO_TRACKING_ID]?.split(":")[0] ?? labels?.["argocd.argoproj.io/instance"];
  const flux = labels?.["kustomize.toolkit.fluxcd.io/name"] ?? labels?.["helm.toolkit.fluxcd.io/name"];
  const helm = annotations?.[HELM_RELEASE];
  if (argo) return `Argo CD application ${argo}`;
  if (flux) return `Flux resource ${flux}`;
  return helm ? `Helm release ${helm}` : undefined;
}

/** A note on what to change at the source as well, if a tool owns the object. */
export function ownerNotes(cluster: ClusterView, { kind, namespace, name }: ObjectRef, change: string): string[] {
  const object = isKind(kind) && kind !== "Node" ? cluster.get(kind, namespace, name) : undefined;
  const owner = object && ownerOf(object);
  return owner ? [`${owner} owns ${kind} ${name} and will revert this. In its values or manifests, ${change}.`] : [];
}
