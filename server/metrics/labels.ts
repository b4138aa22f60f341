import type { LinkReport } from "@/lib/model/report";
import { printable } from "@/lib/text";

/** Label values end up in alerts, chat and terminals. */
export function clusterLabel(name: string): string {
  return printable(name);
}

/** One label, since Prometheus gives `namespace` to the pod that it scrapes. Empty for no object. */
export function objectLabel(object: Pick<LinkReport, "namespace" | "name"> | undefined): string {
  return object ? printable(`${object.namespace}/${object.name}`) : "";
}

export function linkLabels(link: LinkReport): { cluster: string; link: string } {
  return { cluster: clusterLabel(link.cluster), link: objectLabel(link) };
}
