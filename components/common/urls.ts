import type { MirrorId } from "@/lib/model/mirror-id";
import type { PageRef } from "@/lib/views/causes";

function segmentsOf({ cluster, namespace, name }: MirrorId): string {
  return [cluster, namespace, name].map(encodeURIComponent).join("/");
}

export function linkUrl(link: MirrorId): string {
  return `/links/${segmentsOf(link)}`;
}

export function mirrorUrl(mirror: MirrorId): string {
  return `/mirrors/${segmentsOf(mirror)}`;
}

export function incidentUrl(id: string): string {
  return `/incidents/${encodeURIComponent(id)}`;
}

export function destinationUrl(destination: PageRef): string {
  return destination.page === "mirror" ? mirrorUrl(destination) : linkUrl(destination);
}
