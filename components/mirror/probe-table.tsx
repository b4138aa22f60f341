import type { ReactNode } from "react";
import { hostPort } from "@/lib/net/ports";
import { OUTCOME_WORDS } from "@/lib/probes/words";
import type { LinkReport, Status } from "@/lib/report/schema";
import { duration } from "@/lib/text";
import { StateIcon } from "../common/state";

type Probe = LinkReport["probes"][number];

function lookOf({ counts, outcome }: Probe): Status {
  if (!counts || outcome === "inconclusive") return "unknown";
  return outcome === "passed" ? "working" : "failing";
}

export function ProbeTable({
  probes,
  takenAt,
  isLive,
}: {
  probes: Probe[];
  takenAt: string;
  isLive: boolean;
}): ReactNode {
  return (
    <section aria-label="Probes" className="bg-card overflow-x-auto rounded-lg shadow-sm">
      <h2 className="px-4 pt-3 pb-2 text-base font-semibold">Probes</h2>
      {probes.length === 0 ? (
        <p className="text-quiet px-4 pb-3">
          {isLive ? "None has finished yet, or probing is off." : "None: only live clusters are probed."}
        </p>
      ) : (
        <table className="listing">
          <thead>
            <tr>
              {["Probe", "Result", "Took", "From", "Age"].map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {probes.map((probe, index) => (
              <tr key={index}>
                <td>
                  {probe.target.type === "http" ? "HTTP GET" : "TLS handshake"}{" "}
                  <code className="font-mono text-xs">
                    {hostPort(probe.target.host, probe.target.port)}
                    {probe.target.path}
                  </code>
                </td>
                <td>
                  <StateIcon state={lookOf(probe)} className="mr-1.5 inline align-text-bottom" />
                  {OUTCOME_WORDS[probe.outcome]} <span className="text-quiet">({probe.detail})</span>
                </td>
                <td>{probe.latencyMs !== undefined && `${probe.latencyMs} ms`}</td>
                <td>
                  {probe.origin.label}
                  {!probe.counts && <span className="text-quiet">, so it blames nothing</span>}
                </td>
                <td>{duration(Date.parse(takenAt) - Date.parse(probe.at))}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
