// A window onto the mirrors that pass some filters, worst first. Its size does not grow with the fleet.
import { groupBy, present } from "../collections";
import { hasOnlyApplicationErrors } from "../display/remarks";
import { memoize } from "../memo";
import { idOf, type MirrorId } from "../model/mirror-id";
import type { MirrorReport, Report } from "../model/report";
import { STATUSES } from "../model/vocabulary";
import { linkIdsOf } from "../verdict/end-to-end";
import type { Moment, Query } from "./view";
import { matcherOf, namedBy } from "./words";

export const MIRROR_FILTERS = ["q", "status", "cluster", "namespace", "link", "mode", "cause"] as const;
export type MirrorFilters = Partial<Record<(typeof MIRROR_FILTERS)[number], string>>;

export const WINDOW_ROWS = 120;

export interface MirrorSummary extends MirrorId, Pick<MirrorReport, "link" | "mode" | "status" | "traffic"> {
  hasApplicationErrors?: boolean;
}

export interface MirrorListView {
  /** How many pass the filters. */
  total: number;
  /** The place of the first row among those. */
  start: number;
  rows: MirrorSummary[];
}

export const mirrorsWorstFirst = memoize(({ mirrors }: Report): MirrorReport[] => {
  const byStatus = groupBy(mirrors, ({ status }) => status);
  return ([] as MirrorReport[]).concat(...STATUSES.map((status) => byStatus.get(status) ?? []));
});

const targetsOf = memoize(
  ({ links }: Report) => new Map(links.map(({ id, target }) => [id, target.cluster ?? target.name])),
);

/** At either end, so that a cluster which only exports has mirrors too. */
function clustersOf(report: Report, mirror: MirrorReport): string[] {
  return [mirror.cluster, ...linkIdsOf(mirror).map((id) => targetsOf(report).get(id))].filter(present);
}

/** What each of `mirrorsWorstFirst` is found by. Made only while somebody searches. */
export const mirrorTexts = memoize((report: Report): string[] =>
  mirrorsWorstFirst(report).map((mirror) => {
    const { namespace, name, link, mode, status } = mirror;
    return [`${namespace}/${name}`, ...clustersOf(report, mirror), link, mode, status].join(" ").toLowerCase();
  }),
);

function passing(report: Report, { q, status, cluster, namespace, link, mode, cause }: MirrorFilters): MirrorReport[] {
  const hasWords = matcherOf(q);
  const named = new Set(namedBy(report, q).flatMap(({ mirrors }) => mirrors));
  return mirrorsWorstFirst(report).filter(
    (mirror, index) =>
      (!status || mirror.status === status) &&
      (!namespace || mirror.namespace === namespace) &&
      (!mode || mirror.mode === mode) &&
      (!cluster || clustersOf(report, mirror).includes(cluster)) &&
      (!link || linkIdsOf(mirror).includes(link)) &&
      (!cause || mirror.findings.includes(cause)) &&
      (!q || named.has(mirror) || hasWords(mirrorTexts(report)[index] ?? "")),
  );
}

export function mirrorListView({ report }: Moment, query: Query): MirrorListView {
  const found = passing(report, query);
  const start = Math.max(0, Math.min(Math.floor(Number(query.start)) || 0, found.length - WINDOW_ROWS));
  return {
    total: found.length,
    start,
    rows: found.slice(start, start + WINDOW_ROWS).map((mirror) => {
      const { link, mode, status, traffic } = mirror;
      return {
        ...idOf(mirror),
        link,
        mode,
        status,
        traffic,
        hasApplicationErrors: hasOnlyApplicationErrors(mirror) || undefined,
      };
    }),
  };
}
