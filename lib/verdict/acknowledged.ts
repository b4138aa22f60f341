// Finds the annotation by which someone has accepted a finding.
import { workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { present, unique } from "../collections";
import { isMirror } from "../linkerd/mirror";
import { ACKNOWLEDGE_ANNOTATION } from "../model/annotations";
import { isKind } from "../model/kinds";
import { refOf, type ClusterObject, type ObjectRef } from "../model/objects";
import type { Evidence, Finding } from "../model/report";
import { splitList } from "../net/ip";
import type { Place } from "../rules/shared/rule";

type Held = [cluster: ClusterView, object: ClusterObject];

function lookUp(cluster: ClusterView, { kind, namespace, name }: ObjectRef): ClusterObject | undefined {
  return isKind(kind) ? cluster.get(kind, namespace, name) : undefined;
}

/** A mirror that the evidence names may be one of many, so it does not speak for the finding. */
function holdersOf(cluster: ClusterView, item: Evidence): Held[] {
  // Kubernetes writes a slice, so nobody acknowledges a finding there.
  if (item.kind === "EndpointSlice") return [];
  const object = lookUp(cluster, item);
  const service = ["Service", "Endpoints"].includes(item.kind)
    ? cluster.get("Service", item.namespace, item.name)
    : undefined;
  if (service && isMirror(service)) return [];
  const owner = object?.kind === "Pod" ? lookUp(cluster, workloadOf(object)) : undefined;
  return [object, owner].filter(present).map((one) => [cluster, one]);
}

/** On an object in its evidence or that object's Deployment, or else for every place on the mirror, export or Link. */
export function acknowledgement(
  code: string,
  evidence: Evidence[],
  places: Place[],
  clusters: ClusterView[],
): Finding["acknowledgedOn"] {
  const accepts = ([, { metadata }]: Held): boolean =>
    splitList(metadata.annotations?.[ACKNOWLEDGE_ANNOTATION]).includes(code);
  const acceptorAt = ({ mirror, link, exported }: Place): Held | undefined => {
    const candidates: (Held | undefined)[] = [
      mirror && [mirror.source, mirror.service],
      exported && link?.target && [link.target, exported],
      link && [link.source, link.link],
    ];
    return candidates.filter(present).find(accepts);
  };
  const named = evidence.flatMap((item) => {
    const cluster = clusters.find(({ name }) => name === item.cluster);
    // A finding can affect several Links, and the evidence names the first.
    return cluster && (item.kind !== "Link" || unique(places.map(({ link }) => link)).length === 1)
      ? holdersOf(cluster, item)
      : [];
  });
  const everywhere = places.map(acceptorAt);
  const held = named.find(accepts) ?? (everywhere.every(present) ? everywhere[0] : undefined);
  return held ? { cluster: held[0].name, ...refOf(held[1]) } : null;
}
