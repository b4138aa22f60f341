// What the overview, a Link's page and the search all count.
import { memoize } from "../memo";
import type { MirrorReport, Report, Status } from "../model/report";
import { STATUSES } from "../model/vocabulary";
import { mirrorsByLink } from "../verdict/end-to-end";

export type StatusCounts = Partial<Record<Status, number>>;

export function countStatuses(mirrors: readonly MirrorReport[]): StatusCounts {
  const counts: StatusCounts = {};
  for (const { status } of mirrors) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

export function totalOf(counts: StatusCounts): number {
  return STATUSES.reduce((sum, status) => sum + (counts[status] ?? 0), 0);
}

export const mirrorsOfLinks = memoize((report: Report) => mirrorsByLink(report));
