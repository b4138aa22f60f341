import type { HopId, Lane } from "./report";

/** Findings, drawings and URLs all name an edge so. */
export function edgeId(lane: Lane, from: HopId, to: HopId): string {
  return `${lane}:${from}>${to}`;
}
