import type { ReactNode } from "react";
import { OUTCOME_WORDS, probeName } from "@/lib/evidence/words";
import { LANE_NAMES } from "@/lib/display/lanes";
import type { ProbeReport } from "@/lib/model/report";
import { duration } from "@/lib/text";
import { hopName } from "../common/names";
import { lookOfProbe, StateIcon } from "../common/state";
import { useQuery } from "../data/use-query";
import { ProbeNow } from "./probe-now";

export function ProbeTable({
  probes,
  takenAt,
  isLive,
  linkId,
}: {
  probes: readonly ProbeReport[];
  takenAt: string;
  isLive: boolean;
  /** The Link that "Probe now" is for. */
  linkId?: string | null;
}): ReactNode {
  const isPast = useQuery().at !== undefined;
  return (
    <section aria-label="Probes" tabIndex={0} className="card overflow-x-auto">
      <div className="sticky left-0 flex items-start sm:items-center justify-between gap-4 px-4 pt-3 pb-2">
        <h2 className="text-base font-semibold">Probes</h2>
        {isLive && !isPast && linkId && <ProbeNow key={linkId} linkId={linkId} />}
      </div>
      {probes.length === 0 ? (
        <p className="text-quiet px-4 pb-3">
          {isLive ? "None has finished yet, or probing is off." : "None was saved, and only live clusters are probed."}
        </p>
      ) : (
        <table className="listing stacking">
          <thead>
            <tr>
              {["Hop", "Probe", "Result", "Took", "From", "Age"].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {probes.map((probe, index) => (
              <tr key={index}>
                <td>
                  <span className="font-medium">{hopName(probe.hop, probe.lane)}</span>{" "}
                  <span className="text-quiet text-xs">{LANE_NAMES[probe.lane]}</span>
                </td>
                <td>{probeName(probe.target)}</td>
                <td>
                  <StateIcon state={lookOfProbe(probe)} className="mr-1.5 inline align-text-bottom" />
                  {OUTCOME_WORDS[probe.outcome]} <span className="text-quiet">({probe.detail})</span>
                </td>
                <td className="whitespace-nowrap">{probe.latencyMs !== undefined && `${probe.latencyMs} ms`}</td>
                <td>
                  {probe.origin.label}
                  {!probe.counts && probe.outcome !== "inconclusive" && (
                    <span className="text-quiet">, so it blames nothing</span>
                  )}
                </td>
                <td className="whitespace-nowrap">{duration(Date.parse(takenAt) - Date.parse(probe.at))}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
