import { groupBy, only, unique } from "../collections";
import { memoize } from "../memo";
import type { LinkReport, Report } from "../model/report";
import { rankedCauses, type Cause } from "./causes";
import { linkIdsOf } from "./end-to-end";

export interface PlacedCause extends Cause {
  /** The calling cluster. With several, or none, the cluster of its first evidence. */
  cluster: string;
  links: LinkReport[];
}

/** The causes, worst first, with the Links that each affects. */
export const placedCauses = memoize((report: Report): PlacedCause[] => {
  if (report.findings.length === 0) return [];
  const byId = new Map(report.links.map((link) => [link.id, link]));
  const holders = [
    ...report.links.map(({ id, findings }) => ({ linkId: id, findings })),
    ...report.unmirrored,
    ...report.mirrors.flatMap(({ members }) => members),
  ];
  const held = groupBy(
    holders.flatMap(({ linkId, findings }) => findings.map((id) => ({ id, linkId }))),
    ({ id }) => id,
  );
  return rankedCauses(report).map(({ finding, mirrors }) => {
    const linkIds = held.get(finding.id)?.map(({ linkId }) => linkId) ?? mirrors.flatMap(linkIdsOf);
    const links = unique(linkIds).flatMap((id) => byId.get(id ?? "") ?? []);
    const cluster =
      only(unique([...links, ...mirrors].map((one) => one.cluster))) ?? finding.evidence[0]?.cluster ?? "";
    return { finding, mirrors, cluster, links };
  });
});
