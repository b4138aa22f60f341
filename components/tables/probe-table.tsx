import type { ReactNode } from "react";
import { OUTCOME_WORDS, probeName } from "@/lib/evidence/words";
import { LANE_NAMES } from "@/lib/display/lanes";
import type { ProbeReport } from "@/lib/model/report";
import { duration } from "@/lib/text";
import type { ViewBase } from "@/lib/views/view";
import { hopName } from "../common/names";
import { lookOfProbe, StateIcon } from "../common/state";
import { ProbeNow } from "./probe-now";
import { Sentence } from "../common/sentence";

export function ProbeTable({
  probes,
  view: { takenAt, isLive, isPast, canProbe },
  linkId,
}: {
  probes: readonly ProbeReport[];
  view: Pick<ViewBase, "takenAt" | "isLive" | "isPast" | "canProbe">;
  /** The Link that "Probe now" is for. */
  linkId?: string | null;
}): ReactNode {
  const whyNone = canProbe ? "No probe has finished yet." : "Probes are off. To run them, leave out `--probes off`.";
  return (
    <section aria-label="Probes" tabIndex={0} className="card overflow-x-auto">
      <div className="sticky left-0 flex items-start sm:items-center justify-between gap-4 px-4 pt-3 pb-2">
        <h2 className="text-base font-semibold">Probes</h2>
        {canProbe && linkId && <ProbeNow key={linkId} linkId={linkId} />}
      </div>
      {probes.length === 0 ? (
        <p className="text-quiet px-4 pb-3">
          <Sentence>{isLive && !isPast ? whyNone : "No probe result was saved."}</Sentence>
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
                  {OUTCOME_WORDS[probe.outcome]}{" "}
                  <span className="text-quiet">
                    (<Sentence>{probe.detail}</Sentence>)
                  </span>
                </td>
                <td className="whitespace-nowrap">{probe.latencyMs !== undefined && `${probe.latencyMs} ms`}</td>
                <td>
                  <Sentence>{probe.origin.label}</Sentence>
                  {!probe.counts && probe.outcome !== "inconclusive" && (
                    <span className="text-quiet">, so not counted</span>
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
