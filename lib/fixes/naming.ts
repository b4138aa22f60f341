// Names and selectors for the objects that a fix creates.
import type { ClusterView } from "../cluster/view";
import type { Kind, Pod } from "../model/objects";

/** Labels that differ between one workload's pods, or its revisions. */
const PASSING_LABEL = /hash$|generation$|pod-name$|pod-index$|version$|^helm\.sh\/|^linkerd\.io\/(?!proxy-)/;

export function lastingLabels({
  metadata: { labels = {} },
}: {
  metadata: Pick<Pod["metadata"], "labels">;
}): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => !PASSING_LABEL.test(key)));
}

/** `kubectl apply` would overwrite an object that has the name already. */
export function freeName(cluster: ClusterView, namespace: string, kinds: Kind[], wanted: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    if (!kinds.some((kind) => cluster.get(kind, namespace, name))) return name;
  }
}

/** `app=shop,tier=web` */
export function labelList(labels: Record<string, string> = {}): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(",");
}
