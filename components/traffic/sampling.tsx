import type { ReactNode } from "react";
import { samplingText, unreadProxyLines } from "@/lib/display/calls";
import type { ClusterReport } from "@/lib/model/report";
import { Sentence } from "../common/sentence";

/** How many proxies the figures rest on, and why others were not read. */
export function Sampling({ clusters }: { clusters: readonly ClusterReport[] }): ReactNode {
  return (
    <p data-sampling className="text-quiet text-[13px] wrap-anywhere">
      <Sentence>{[samplingText(clusters), ...clusters.flatMap(unreadProxyLines)].join(" ")}</Sentence>
    </p>
  );
}
