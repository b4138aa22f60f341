import { Handle, Position, ReactFlow, type Edge, type EdgeProps, type Node, type NodeProps } from "@xyflow/react";
import { useId, type ReactNode } from "react";
import { rateText, shareText } from "@/lib/display/calls";
import type { Status } from "@/lib/model/report";
import { STATUSES } from "@/lib/model/vocabulary";
import { MAP_COLUMNS, type MapEdge, type MapNode, type TrafficMap } from "@/lib/views/traffic-map";
import { LOOKS, StateIcon } from "../common/state";
import { STILL_FLOW } from "../graph/still-flow";
import { NodeLink } from "./node-link";

type BoxNode = Node<{ node: MapNode }, "box">;
type FlowEdge = Edge<{ edge: MapEdge; busiest: number; labelAt: number | undefined }, "flow">;

const BOX = { height: 46, gap: 10, widest: 260 };
/** With more edges than this, only those that lose calls have a label. */
const MOST_LABELS = 14;
const COLOURS: Partial<Record<Status, string>> = {
  failing: "var(--color-bad)",
  degraded: "var(--color-warn)",
  working: "var(--color-good)",
};

function Box({ data: { node } }: NodeProps<BoxNode>): ReactNode {
  const isTroubled = node.status === "failing" || node.status === "degraded";
  return (
    <div
      data-map-node={node.column}
      className={`bg-card flex size-full items-center gap-2 rounded-lg border px-2.5 ${isTroubled ? LOOKS[node.status].border : "border-line"}`}
    >
      <Handle type="target" position={Position.Left} isConnectable={false} className="opacity-0" />
      <StateIcon state={node.status} />
      <span className="flex min-w-0 flex-col items-start text-[13px] leading-4">
        <NodeLink node={node} />
        <span className="text-quiet max-w-full truncate text-xs">
          {node.status} · {node.detail}
        </span>
      </span>
      <Handle type="source" position={Position.Right} isConnectable={false} className="opacity-0" />
    </div>
  );
}

function Flow({ data, sourceX, sourceY, targetX, targetY }: EdgeProps<FlowEdge>): ReactNode {
  if (!data) return null;
  const { edge, busiest, labelAt: at } = data;
  const { status, callsPerSecond, failedPerSecond } = edge;
  const middle = (sourceX + targetX) / 2;
  const along = (points: number[], t: number): number =>
    [(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t ** 2, t ** 3].reduce(
      (sum, weight, index) => sum + weight * (points[index] ?? 0),
      0,
    );
  const failing =
    failedPerSecond > 0 && status !== "working"
      ? ` · ${shareText(Math.min(1, failedPerSecond / callsPerSecond))} fail`
      : "";
  return (
    <g data-map-edge={status}>
      <path
        d={`M${sourceX} ${sourceY}C${middle} ${sourceY} ${middle} ${targetY} ${targetX} ${targetY}`}
        fill="none"
        stroke={COLOURS[status] ?? "var(--color-wire)"}
        strokeOpacity={status === "working" ? 0.55 : 1}
        strokeWidth={1.5 + 3 * Math.sqrt(callsPerSecond / busiest)}
        strokeDasharray={status === "working" ? undefined : "7 4"}
      />
      {at !== undefined && (
        <text
          x={along([sourceX, middle, middle, targetX], at)}
          y={along([sourceY, sourceY, targetY, targetY], at) - 6}
          textAnchor="middle"
          paintOrder="stroke"
          stroke="var(--color-card)"
          strokeWidth={5}
          fill={failing ? COLOURS[status] : "var(--color-quiet)"}
          className={`text-xs tabular-nums ${failing ? "font-semibold" : ""}`}
        >
          {rateText(callsPerSecond)}
          {failing}
        </text>
      )}
    </g>
  );
}

const [NODE_TYPES, EDGE_TYPES] = [{ box: Box }, { flow: Flow }];

export function MapDrawing({ map, width }: { map: TrafficMap; width: number }): ReactNode {
  const columns = MAP_COLUMNS.map((column) => map.nodes.filter((node) => node.column === column));
  const row = BOX.height + BOX.gap;
  const height = Math.max(...columns.map(({ length }) => length)) * row + BOX.gap;
  const boxWidth = Math.min(BOX.widest, Math.floor(width / 5));
  const nodes = columns.flatMap((own, column) =>
    own.map((node, index): BoxNode => ({
      id: node.id,
      type: "box",
      position: { x: (column * (width - boxWidth)) / 2, y: (height - own.length * row) / 2 + index * row },
      width: boxWidth,
      height: BOX.height,
      handles: [
        { type: "target", position: Position.Left, x: 0, y: BOX.height / 2 },
        { type: "source", position: Position.Right, x: boxWidth, y: BOX.height / 2 },
      ],
      data: { node },
    })),
  );
  const busiest = Math.max(1e-9, ...map.edges.map(({ callsPerSecond }) => callsPerSecond));
  const count = (end: "from" | "to", id: string): number => map.edges.filter((edge) => edge[end] === id).length;
  // The worst are drawn last, on top. A label stands near the end that fewer edges share.
  const edges = map.edges
    .toSorted((a, b) => STATUSES.indexOf(b.status) - STATUSES.indexOf(a.status))
    .map((edge): FlowEdge => {
      const [leaving, entering] = [count("from", edge.from), count("to", edge.to)];
      const isLabelled =
        map.edges.length <= MOST_LABELS || (edge.failedPerSecond > 0 && Math.min(leaving, entering) <= 2);
      const labelAt = leaving === entering ? 0.5 : leaving < entering ? 0.2 : 0.8;
      return {
        id: `${edge.from} ${edge.to}`,
        type: "flow",
        source: edge.from,
        target: edge.to,
        domAttributes: { "aria-hidden": true },
        data: { edge, busiest, labelAt: isLabelled ? labelAt : undefined },
      };
    });
  return (
    <div role="group" aria-label="Traffic map" style={{ width, height: height + 12 }}>
      <ReactFlow
        id={useId()}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        {...STILL_FLOW}
      />
    </div>
  );
}
