import type { ReactNode } from "react";
import { edgesOf, hopsOf, runsOf, type EdgePart, type HopPart } from "@/lib/layout/path-parts";
import { uniqueBy } from "@/lib/collections";
import { qualifiedName } from "@/lib/model/qualified-name";
import { LANE_NAMES, type MarkedLane } from "@/lib/display/lanes";
import { hopName, socketText } from "../common/names";
import { LOOKS } from "../common/state";
import { Sentence } from "../common/sentence";
import { FindingLink } from "../common/finding-link";

function HopRow({ part, edges }: { part: HopPart; edges: EdgePart[] }): ReactNode {
  const { hop, lane, branch } = part;
  const findings = edges.filter(({ to }) => to === part).flatMap((edge) => edge.findings);
  return (
    <tr>
      <td className="font-medium whitespace-nowrap">
        {hopName(hop.kind, lane)} {branch && <span className="text-quiet font-normal">({branch.name})</span>}
      </td>
      <td>{hop.cluster ?? "between"}</td>
      <td>{hop.object ? `${hop.object.kind} ${qualifiedName(hop.object)}` : hop.title}</td>
      <td className="font-mono text-xs">{socketText(hop.in)}</td>
      <td className="font-mono text-xs">{socketText(hop.out)}</td>
      <td>
        {uniqueBy(findings, ({ number }) => number).map(({ number, finding }) => (
          <FindingLink
            key={number}
            id={finding.id}
            className={`flex min-h-6 items-center font-medium ${LOOKS[finding.severity].text}`}
          >
            On the way in, {finding.severity} {number}: {finding.title}
          </FindingLink>
        ))}
        <span className="text-quiet">
          {!hop.resolved && "Unknown: "}
          <Sentence>{hop.note ?? ""}</Sentence>
        </span>
      </td>
    </tr>
  );
}

/** The graph as a table: in full, and for screen readers. On a phone the path is a list already. */
export function HopTable({ lanes, targetNote }: { lanes: MarkedLane[]; targetNote: string | undefined }): ReactNode {
  return (
    <details className="card overflow-x-auto max-md:hidden">
      <summary className="px-4 py-3 text-base font-semibold">Every hop, as a table</summary>
      <p className="text-quiet px-4 pb-2">{targetNote && <Sentence>{`Target cluster: ${targetNote}`}</Sentence>}</p>
      <table className="listing">
        <thead>
          <tr>
            {["Hop", "Cluster", "Object", "In", "Out", "Notes"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        {lanes.map((marked) => {
          const runs = runsOf(marked);
          const edges = edgesOf(runs);
          return (
            <tbody key={marked.lane}>
              <tr>
                <th colSpan={6} scope="rowgroup" className="bg-band text-ink pt-1.5 font-semibold">
                  {LANE_NAMES[marked.lane]}: {marked.status}
                </th>
              </tr>
              {hopsOf(runs).map((part) => (
                <HopRow key={part.id} part={part} edges={edges} />
              ))}
            </tbody>
          );
        })}
      </table>
    </details>
  );
}
