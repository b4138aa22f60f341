// What the overview, a Link's page and the search all count.
import { present, unique } from "../collections";
import { memoize } from "../memo";
import type { MirrorReport, Report, Status } from "../model/report";
import { STATUSES } from "../model/vocabulary";

export type StatusCounts = Partial<Record<Status, number>>;

export function countStatuses(mirrors: MirrorReport[]): StatusCounts {
  const counts: StatusCounts = {};
  for (const { status } of mirrors) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export function totalOf(counts: StatusCounts): number {
  return STATUSES.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

/** A federated Service depends on the Link of each of its members. */
export function linkIdsOf(mirror: MirrorReport): string[] {
  if (mirror.members.length === 0) return mirror.linkId === null ? [] : [mirror.linkId];
  return unique([mirror, ...mirror.members].map(({ linkId }) => linkId).filter(present));
}

export const mirrorsByLink = memoize((report: Report): Map<string, MirrorReport[]> => {
  const byLink = new Map(report.links.map(({ id }): [string, MirrorReport[]] => [id, []]));
  for (const mirror of report.mirrors) for (const id of linkIdsOf(mirror)) byLink.get(id)?.push(mirror);
  return byLink;
});
