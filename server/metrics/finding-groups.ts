// Findings are counted, and alerted on, by cluster, Link and code. That is bounded, and stays put as mirrors come and go.
import { groupBy, only, unique } from "@/lib/collections";
import { memoize } from "@/lib/memo";
import type { Report } from "@/lib/model/report";
import { rankedCauses, type Cause } from "@/lib/verdict/causes";
import { linkIdsOf } from "@/lib/verdict/end-to-end";
import type { Query } from "@/lib/views/view";
import { clusterLabel, objectLabel } from "./labels";

export interface LabelledCause extends Cause {
  labels: { cluster: string; link: string; code: string };
}

/** Worst first. A finding that affects several Links names none, so that it is still counted once. */
export const labelledCauses = memoize((report: Report): LabelledCause[] => {
  const links = new Map(report.links.map((link) => [link.id, link]));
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
    const own = unique(linkIds).flatMap((id) => links.get(id ?? "") ?? []);
    const cluster = only(unique([...own, ...mirrors].map((one) => one.cluster))) ?? finding.evidence[0]?.cluster ?? "";
    const labels = { cluster: clusterLabel(cluster), link: objectLabel(only(own)), code: finding.code };
    return { finding, mirrors, labels };
  });
});

/** The finding that an alert with these labels stands for now: the worst, and not an acknowledged one if there is another. */
export function findingFor(report: Report, { cluster = "", link = "", code = "" }: Query): string | undefined {
  const matching = labelledCauses(report).filter(
    ({ labels }) => labels.cluster === cluster && labels.link === link && labels.code === code,
  );
  return (matching.find(({ finding }) => !finding.acknowledged) ?? matching[0])?.finding.id;
}
