// Findings are counted, and alerted on, by cluster, Link and code. That is bounded, and stays put as mirrors come and go.
import { only } from "@/lib/collections";
import { memoize } from "@/lib/memo";
import type { Report } from "@/lib/model/report";
import { placedCauses, type PlacedCause } from "@/lib/verdict/placed-causes";
import type { Query } from "@/lib/views/view";
import { clusterLabel, objectLabel } from "./labels";

export interface LabelledCause extends PlacedCause {
  labels: { cluster: string; link: string; code: string };
}

/** Worst first. A finding that affects several Links names none, so that it is still counted once. */
export const labelledCauses = memoize((report: Report): LabelledCause[] =>
  placedCauses(report).map((cause) => {
    const { cluster, links, finding } = cause;
    return { ...cause, labels: { cluster: clusterLabel(cluster), link: objectLabel(only(links)), code: finding.code } };
  }),
);

/**
 * The finding that an alert with these labels stands for now: the worst, and not an acknowledged one if there is another.
 * An alert about a whole Link has no code, and one about a certificate has nothing else.
 */
export function findingFor(report: Report, { cluster, link = "", code }: Query): string | undefined {
  const isThere = ({ labels, links }: LabelledCause): boolean =>
    code
      ? labels.code === code && (cluster === undefined || (labels.cluster === cluster && labels.link === link))
      : links.some((one) => clusterLabel(one.cluster) === cluster && objectLabel(one) === link);
  const matching = labelledCauses(report).filter(isThere);
  return (matching.find(({ finding }) => !finding.acknowledged) ?? matching[0])?.finding.id;
}
