import type { Box, PlacedEdge } from "./path-layout";

const CLEARANCE = 6;

/** The upright stretch by which a branch leaves the hop before it, or joins the one after. */
function uprightOf({ from, to }: PlacedEdge): { x: number; top: number; bottom: number }[] {
  if (from.y === to.y) return [];
  const [upper, lower] = from.y < to.y ? [from, to] : [to, from];
  return [{ x: upper.x + upper.width / 2, top: upper.y + upper.height, bottom: lower.y + lower.height / 2 }];
}

/** The part of an edge's room for a label in which that covers no branch's wire. */
export function labelRoom({ label, middle }: PlacedEdge, edges: PlacedEdge[]): Box {
  const wires = edges
    .flatMap(uprightOf)
    .filter(({ top, bottom }) => top < label.y + label.height && bottom > label.y)
    .map(({ x }) => x);
  const left = Math.max(label.x, ...wires.filter((x) => x < middle.x).map((x) => x + CLEARANCE));
  const right = Math.min(label.x + label.width, ...wires.filter((x) => x > middle.x).map((x) => x - CLEARANCE));
  return { ...label, x: left, width: right - left };
}
