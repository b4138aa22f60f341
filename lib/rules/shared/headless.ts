// What the rules about headless exports share.
import { present } from "../../collections";
import { memoize } from "../../memo";
import { isHeadless } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import type { Service } from "../../model/objects";
import { usesGatewayPath } from "../../trace/paths";
import { mirrorFilter } from "../../trace/mirror-filter";
import type { LinkPath, MirrorPath } from "../../trace/types";

export interface HeadlessExport {
  mirror: MirrorPath;
  target: ClusterView;
  exported: Service;
  /** Of its ready addresses. */
  hostnames: string[];
}

const ofHeadless = mirrorFilter((ends) => usesGatewayPath(ends) && ends.exported && isHeadless(ends.exported));

/** A Link's headless exports that have a mirror and a ready address. */
export const headlessExports = memoize(({ mirrors, target }: LinkPath): HeadlessExport[] =>
  ofHeadless(mirrors).flatMap((mirror) => {
    const { exported, backends, exportName } = mirror;
    if (!target || !exported || exportName.hostname !== undefined || !backends?.ready.length) return [];
    return [{ mirror, target, exported, hostnames: backends.ready.map(({ hostname }) => hostname).filter(present) }];
  }),
);
