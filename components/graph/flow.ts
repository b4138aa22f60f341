// Turns a layout into React Flow's nodes and edges.
import { Position } from "@xyflow/react";
import { uniqueBy } from "@/lib/collections";
import { labelRoom } from "@/lib/layout/label-room";
import type { Box, PathLayout, PlacedEdge } from "@/lib/layout/path-layout";
import type { ClusterReport } from "@/lib/model/report";
import { severityOf } from "./marks";
import type { EdgeNode, GraphNode } from "./nodes";
import type { WireEdge } from "./wire";

const GRIP = 26;

function boxed({ x, y, width, height }: Box): Pick<GraphNode, "position" | "width" | "height"> {
  return { position: { x, y }, width, height };
}

function onEdge(type: NonNullable<EdgeNode["type"]>, placed: PlacedEdge, box: Box): EdgeNode {
  return { id: `${type}:${placed.id}`, type, ...boxed(box), zIndex: 3, data: { placed } };
}

/** A fault that affects every branch is named once. */
function labelled({ edges }: PathLayout): PlacedEdge[] {
  return uniqueBy(
    edges.filter(({ findings }) => findings.length > 0),
    ({ lane, to, findings }) => JSON.stringify([lane, to.x, findings.map(({ number }) => number)]),
  );
}

export function flowNodes(layout: PathLayout, clusters: readonly ClusterReport[]): GraphNode[] {
  const { bands, lanes, hops, edges } = layout;
  const named = labelled(layout);
  const besideError = edges
    .filter((edge) => edge.lane === "traffic" && severityOf(edge) === "error")
    .flatMap(({ from, to }) => [from, to]);
  return [
    ...bands.map((band, index): GraphNode => ({
      id: `band:${index}`,
      type: "band",
      ...boxed(band),
      data: { band: { name: band.cluster, clusters, isFirst: index === 0 && hops[0]?.hop.kind === "client" } },
    })),
    ...lanes.map(({ lane, status, ...box }): GraphNode => ({
      id: `lane:${lane}`,
      type: "lane",
      ...boxed(box),
      data: { lane, status },
    })),
    ...hops.map((placed): GraphNode => ({
      id: placed.id,
      type: "hop",
      ...boxed(placed),
      zIndex: 1,
      // Given here, so that edges are drawn without waiting for the nodes to be measured after each update.
      handles: [
        { type: "target", position: Position.Left, x: 0, y: placed.height / 2 },
        { type: "source", position: Position.Right, x: placed.width, y: placed.height / 2 },
      ],
      data: { placed, isBesideError: besideError.includes(placed) },
    })),
    ...edges.map((placed) =>
      onEdge("grip", placed, {
        x: placed.middle.x - GRIP / 2,
        y: placed.middle.y - GRIP / 2,
        width: GRIP,
        height: GRIP,
      }),
    ),
    ...edges.filter(({ lane }) => lane === "traffic").map((placed) => onEdge("ports", placed, placed.ports)),
    ...edges.filter(({ traffic }) => traffic).map((placed) => onEdge("rates", placed, placed.rates)),
    ...named.map((placed) => onEdge("callout", placed, labelRoom(placed, edges))),
  ];
}

export function flowEdges(layout: PathLayout): WireEdge[] {
  const named = labelled(layout);
  // A marked edge is drawn last, over the stretch that it shares with other branches.
  return layout.edges
    .toSorted((a, b) => Math.sign(a.findings.length) - Math.sign(b.findings.length))
    .map((placed) => ({
      id: placed.id,
      type: "wire",
      source: placed.from.id,
      target: placed.to.id,
      zIndex: 2,
      domAttributes: { "aria-hidden": true },
      data: { placed, severity: severityOf(placed), isLabelled: named.includes(placed) },
    }));
}
