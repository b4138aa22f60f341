// Turns a layout into React Flow's nodes and edges.
import { Position } from "@xyflow/react";
import type { Box, PathLayout, PlacedEdge } from "@/lib/layout/path-layout";
import { worstFirst } from "@/lib/report/lanes";
import type { ClusterReport, Severity } from "@/lib/report/schema";
import type { GraphNode } from "./nodes";
import type { WireEdge } from "./wire";

function boxed({ x, y, width, height }: Box): Pick<GraphNode, "position" | "width" | "height"> {
  return { position: { x, y }, width, height };
}

function severityOf({ findings }: PlacedEdge): Severity | undefined {
  return worstFirst(findings)[0]?.finding.severity;
}

function bandDetail(name: string | null, clusters: ClusterReport[], isFirst: boolean): string {
  if (name === null) return "";
  const cluster = clusters.find((one) => one.name === name);
  if (!cluster) return "not read";
  return [isFirst && "calling cluster", cluster.linkerdVersion && `Linkerd ${cluster.linkerdVersion}`]
    .filter(Boolean)
    .join(" · ");
}

export function flowNodes({ bands, lanes, hops, edges }: PathLayout, clusters: ClusterReport[]): GraphNode[] {
  const besideError = edges
    .filter((edge) => edge.lane === "traffic" && severityOf(edge) === "error")
    .flatMap(({ from, to }) => [from, to]);
  return [
    ...bands.map((band, index): GraphNode => ({
      id: `band:${index}`,
      type: "band",
      ...boxed(band),
      data: {
        title: band.cluster ?? "between",
        detail: bandDetail(band.cluster, clusters, index === 0),
        isBetween: band.cluster === null,
      },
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
    ...edges
      .filter(({ findings }) => findings.length > 0)
      .map(({ id, label, findings, lane }): GraphNode => ({
        id: `callout:${id}`,
        type: "callout",
        ...boxed(label),
        zIndex: 3,
        data: { findings, lane },
      })),
  ];
}

export function flowEdges({ edges }: PathLayout): WireEdge[] {
  return edges.map((placed) => ({
    id: placed.id,
    type: "wire",
    source: placed.from.id,
    target: placed.to.id,
    zIndex: 2,
    data: { placed, severity: severityOf(placed) },
  }));
}
