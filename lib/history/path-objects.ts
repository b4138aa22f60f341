import { uniqueBy } from "../collections";
import { isNamedBy, type MirrorId } from "../model/mirror-id";
import type { ObjectRef } from "../model/objects";
import type { Report } from "../model/report";
import { narrowed } from "../verdict/narrow";

export interface PlacedRef extends ObjectRef {
  cluster: string;
}

function placed(cluster: string, { kind, namespace, name }: ObjectRef): PlacedRef[] {
  const own = { cluster, kind, namespace, name };
  // A Service leads wherever its Endpoints say.
  return kind === "Service" ? [own, { ...own, kind: "Endpoints" }] : [own];
}

function objectsIn(report: Report, id: MirrorId): PlacedRef[] {
  const { mirrors, links, findings } = narrowed(report, (mirror) => isNamedBy(id, mirror));
  const paths = [
    ...mirrors.flatMap((mirror) => [mirror, ...mirror.members]),
    ...links.flatMap(({ lanes }) => Object.values(lanes)),
  ];
  return [
    ...findings.flatMap(({ evidence }) => evidence).flatMap((object) => placed(object.cluster, object)),
    ...links.flatMap((link) => placed(link.cluster, { ...link, kind: "Link" })),
    ...paths
      .flatMap((path) => path?.hops ?? [])
      .flatMap(({ cluster, object }) => (cluster && object ? placed(cluster, object) : [])),
  ];
}

/** The objects that are on a mirror's path, or in its findings' evidence, in any of these reports. */
export function pathObjects(reports: Report[], id: MirrorId): PlacedRef[] {
  return uniqueBy(
    reports.flatMap((report) => objectsIn(report, id)),
    (object) => JSON.stringify(object),
  );
}
