// The path from top to bottom, where there is no room to draw it across.
import { ArrowDown } from "lucide-react";
import { Fragment, useContext, useState, type ReactNode } from "react";
import { portsOn, runsOf, type EdgePart, type HopPart, type Run } from "@/lib/layout/path-parts";
import { LANE_NAMES, type MarkedLane } from "@/lib/display/lanes";
import type { ClusterReport } from "@/lib/model/report";
import { hopName } from "../common/names";
import { StateBadge, StateIcon } from "../common/state";
import { HOP_ICONS } from "./hop-icons";
import { BandTitle, FindingLabel, hopTitle, ProbePill, severityOf, TrafficLabel } from "./marks";
import { PartButton, partName, SelectionContext } from "./part-button";

export interface PathListProps {
  lanes: MarkedLane[];
  clusters: readonly ClusterReport[];
  /** Stands under the selected part. */
  detailOf: (id: string) => ReactNode;
}

function EdgeRow({ edge }: { edge: EdgePart }): ReactNode {
  const severity = severityOf(edge);
  return (
    <div data-edge={edge.id} data-severity={severity}>
      <PartButton
        part={edge.id}
        className="flex min-h-6 w-full flex-wrap items-center gap-x-2.5 rounded-md px-3 text-left"
      >
        {severity ? (
          <StateIcon state={severity} size={20} />
        ) : (
          <ArrowDown
            aria-hidden
            size={14}
            strokeWidth={edge.isConfirmed ? 4 : 2}
            className={`mx-[3px] ${edge.isConfirmed ? "text-good" : "text-wire"}`}
          />
        )}
        <span className="sr-only">{partName(edge)}</span>
        <FindingLabel {...edge} className="my-1.5" />
        <span className={`text-quiet text-xs whitespace-nowrap tabular-nums ${severity ? "ml-auto" : ""}`}>
          {portsOn(edge)}
        </span>
        <TrafficLabel edge={edge} />
      </PartButton>
    </div>
  );
}

function HopRow({ part: { id, hop, lane } }: { part: HopPart }): ReactNode {
  const Icon = HOP_ICONS[hop.kind];
  return (
    <PartButton
      part={id}
      className={`flex w-full items-center gap-2.5 rounded-lg border px-3 py-1.5 text-left ${hop.resolved ? "bg-card border-line" : "bg-page border-wire border-dashed"}`}
    >
      <Icon aria-hidden size={18} className="text-quiet shrink-0" />
      <span className="min-w-0 flex-1 wrap-anywhere">
        <span className="font-semibold">{hopName(hop.kind, lane)}</span>{" "}
        <span className="text-quiet text-[13px]">{hopTitle(hop)}</span>
      </span>
      <ProbePill probe={hop.probe} />
    </PartButton>
  );
}

function Steps({ run, clusters, detailOf }: { run: Run } & Omit<PathListProps, "lanes">): ReactNode {
  const edgeRow = (edge: EdgePart | undefined): ReactNode =>
    edge && (
      <>
        <EdgeRow edge={edge} />
        {detailOf(edge.id)}
      </>
    );
  return (
    <ol>
      {run.steps.map(({ part, edge }, index) => (
        <li key={part.id}>
          {edgeRow(edge)}
          {edge?.from.hop.cluster !== part.hop.cluster && (
            <div className="px-1 pb-1">
              <BandTitle name={part.hop.cluster} clusters={clusters} isFirst={part.hop.kind === "client"} />
            </div>
          )}
          <HopRow part={part} />
          {detailOf(part.id)}
          {index === run.steps.length - 1 && edgeRow(run.join)}
        </li>
      ))}
    </ol>
  );
}

function hasFinding({ hops }: MarkedLane): boolean {
  return hops.some(({ findings }) => findings.length > 0);
}

export function PathList({ lanes, ...rest }: PathListProps): ReactNode {
  const [linkedLane] = useState(useContext(SelectionContext)?.selected?.split(":")[0]);
  return lanes.map((marked) => (
    <details
      key={marked.lane}
      // A side lane with nothing on it would only put another screen between the fault and its fix.
      open={marked.lane === "traffic" || marked.lane === linkedLane || hasFinding(marked)}
      className="bg-band mb-2 rounded-xl p-2.5 last:mb-0"
    >
      <summary className="min-h-6 px-1 font-semibold">
        <span className="mr-2">{LANE_NAMES[marked.lane]}</span>
        <StateBadge state={marked.status} />
      </summary>
      <div className="pt-2">
        {runsOf(marked).map((run, index) => (
          <Fragment key={index}>
            {run.branch ? (
              <div className="border-wire my-2 ml-2 border-l-2 pl-2">
                <p className="px-1 font-medium wrap-anywhere">
                  {marked.fork?.of === "members" ? "Member in" : "By"} {run.branch.name}{" "}
                  <StateBadge state={run.branch.status} />
                </p>
                <Steps run={run} {...rest} />
              </div>
            ) : (
              <Steps run={run} {...rest} />
            )}
          </Fragment>
        ))}
      </div>
    </details>
  ));
}
