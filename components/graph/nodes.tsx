import { Handle, Position, type Node, type NodeProps } from "@xyflow/react";
import { useContext, type ComponentProps, type ReactNode } from "react";
import type { PlacedEdge, PlacedHop } from "@/lib/layout/path-layout";
import { portsOn } from "@/lib/layout/path-parts";
import { LANE_NAMES } from "@/lib/display/lanes";
import type { Lane, Status } from "@/lib/model/report";
import { plainSentence } from "@/lib/text";
import { hopName } from "../common/names";
import { LOOKS, StateIcon } from "../common/state";
import { HOP_ICONS } from "./hop-icons";
import { BandTitle, FindingLabel, hopTitle, ProbePill, TrafficLabel } from "./marks";
import { PartButton, partName, SelectionContext } from "./part-button";

export type HopNode = Node<{ placed: PlacedHop; isBesideError: boolean }, "hop">;
export type BandNode = Node<{ band: ComponentProps<typeof BandTitle> }, "band">;
export type LaneNode = Node<{ lane: Lane; status: Status }, "lane">;
export type EdgeNode = Node<{ placed: PlacedEdge }, "callout" | "ports" | "rates" | "grip">;
export type GraphNode = HopNode | BandNode | LaneNode | EdgeNode;

function HopBox({ data: { placed, isBesideError } }: NodeProps<HopNode>): ReactNode {
  const { id, hop, lane } = placed;
  const Icon = HOP_ICONS[hop.kind];
  const port = hop.in.port === null ? null : `:${hop.in.port}`;
  const border = isBesideError
    ? "border-bad border-2"
    : hop.resolved
      ? "border-line border"
      : "border-wire border border-dashed";
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="opacity-0" />
      <PartButton
        part={id}
        title={[hop.title, hop.note && plainSentence(hop.note)].filter(Boolean).join("\n")}
        className={`@container pointer-events-auto relative flex size-full flex-col items-center justify-center rounded-lg px-0.5 text-center ${border} ${hop.resolved ? "bg-card" : "bg-page"}`}
      >
        {lane === "traffic" ? (
          <>
            <span className="text-quiet flex items-center gap-1 font-mono text-xs font-semibold">
              <Icon aria-hidden size={16} />
              {port}
            </span>
            <span className="text-xs leading-4 font-semibold whitespace-nowrap @max-[84px]:text-[11px] @min-[100px]:text-[13px]">
              {hopName(hop.kind, lane)}
            </span>
            <span className="text-quiet line-clamp-2 h-7 text-[11px] leading-3.5 wrap-anywhere">{hopTitle(hop)}</span>
          </>
        ) : (
          <>
            <span className="sr-only">{LANE_NAMES[lane]}: </span>
            <span className="text-[11px] leading-3.5 font-medium whitespace-nowrap">{hopName(hop.kind, lane)}</span>
            <span className="text-quiet font-mono text-[11px] leading-3.5">
              {port ?? (hop.resolved ? null : "unknown")}
            </span>
          </>
        )}
        <ProbePill probe={hop.probe} className={`absolute ${lane === "traffic" ? "-bottom-2.5" : "-bottom-3"}`} />
      </PartButton>
      <Handle type="source" position={Position.Right} isConnectable={false} className="opacity-0" />
    </>
  );
}

function Band({ data: { band } }: NodeProps<BandNode>): ReactNode {
  const isStale = band.clusters.some(({ name, state }) => name === band.name && state === "stale");
  const look = band.name === null ? "border-line border border-dashed" : "bg-band";
  return (
    <div
      className={`h-full rounded-xl px-3 pt-1.5 ${look} ${isStale ? "outline-warn outline-2 -outline-offset-2 outline-dashed" : ""}`}
    >
      <BandTitle {...band} />
    </div>
  );
}

function LaneLabel({ data: { lane, status } }: NodeProps<LaneNode>): ReactNode {
  return (
    <div className="flex h-full flex-col justify-center pr-2">
      <span className={`font-semibold ${lane === "traffic" ? "text-base" : "text-xs leading-3.5"}`}>
        {LANE_NAMES[lane]}
      </span>
      <span className={`flex items-center gap-1 text-xs font-medium ${LOOKS[status].text}`}>
        <StateIcon state={status} size={13} />
        {status}
      </span>
    </div>
  );
}

function Callout({ data: { placed } }: NodeProps<EdgeNode>): ReactNode {
  const selection = useContext(SelectionContext);
  return (
    <div className={`flex h-full items-end justify-center ${placed.lane === "traffic" ? "pb-1.5" : "pb-0.5"}`}>
      {/* A wider target for the pointer. The keyboard reaches the edge by its grip. */}
      <span
        onClick={() => selection?.select(placed.id)}
        className={`flex min-w-0 ${selection ? "pointer-events-auto cursor-pointer" : ""}`}
      >
        <FindingLabel {...placed} className={placed.lane === "traffic" ? "text-center" : "truncate"} />
      </span>
    </div>
  );
}

function Ports({ data: { placed } }: NodeProps<EdgeNode>): ReactNode {
  const ports = portsOn(placed);
  return (
    <p
      data-ports={placed.id}
      className={`flex h-full items-end justify-center text-xs leading-4 whitespace-nowrap tabular-nums ${ports.includes("→") ? "font-semibold" : "text-quiet"}`}
    >
      {ports && <span className="bg-band rounded px-1">{ports}</span>}
    </p>
  );
}

function Rates({ data: { placed } }: NodeProps<EdgeNode>): ReactNode {
  return (
    <p className="flex h-full items-end justify-center">
      <TrafficLabel edge={placed} />
    </p>
  );
}

function Grip({ data: { placed } }: NodeProps<EdgeNode>): ReactNode {
  const numbers = placed.findings.map(({ number, finding }) => `, ${finding.severity} ${number}`);
  return (
    <PartButton part={placed.id} className="block size-full rounded-full">
      <span className="sr-only">
        {partName(placed)}
        {numbers}
      </span>
    </PartButton>
  );
}

export const NODE_TYPES = {
  hop: HopBox,
  band: Band,
  lane: LaneLabel,
  callout: Callout,
  ports: Ports,
  rates: Rates,
  grip: Grip,
};
