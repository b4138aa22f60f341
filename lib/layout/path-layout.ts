// Places a mirror's lanes. Positions follow from the hops alone, so a finding that comes or goes moves nothing.
import type { Branch, Fork, MarkedLane } from "../display/lanes";
import type { Lane, Status } from "../model/report";
import { STATUSES } from "../model/vocabulary";
import { edgesOf, runsOf, type EdgePart, type HopPart, type Run } from "./path-parts";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export type PlacedHop = HopPart & Box;

export interface PlacedEdge extends EdgePart<PlacedHop> {
  /** Where its mark goes. It is in the row of the edge's branch. */
  middle: { x: number; y: number };
  /** The room for the edge's label, above it. */
  label: Box;
  /** The room for its ports, below it. */
  ports: Box;
  /** The room for its real calls, below that. */
  rates: Box;
}

export interface PathLayout {
  width: number;
  height: number;
  /** One per run of columns in the same cluster, and one per member. Null is the network between. */
  bands: (Box & { cluster: string | null })[];
  lanes: (Box & { lane: Lane; status: Status })[];
  hops: PlacedHop[];
  edges: PlacedEdge[];
  /** The branches that there was no room for. */
  leftOut: Branch[];
}

const LANE_LABEL_WIDTH = 78;
const NARROWEST_COLUMN = 103;
const WIDEST_HOP = 170;
const NARROWEST_GAP = 18;
const BAND_HEADER = 22;
const WIDEST_LABEL = 280;
const WIDEST_PORTS = 100;
const MOST_BRANCHES = 4;
const ROWS = { main: { label: 42, hop: 74, ports: 24, rates: 18 }, side: { label: 24, hop: 36, ports: 6, rates: 0 } };
/** Members share their columns, whatever cluster each is in. */
const MEMBERS = Symbol("members");

interface Column {
  key: string;
  band: string | null | typeof MEMBERS;
}

function columnOf({ hop: { kind, cluster }, lane, branch }: HopPart, fork: Fork | undefined): Column {
  if (branch && fork?.of === "members") return { key: kind, band: MEMBERS };
  // The API server stands where the gateway does: it is as far into the target as that lane goes.
  return { key: `${cluster ?? ""}/${lane === "api" && kind === "service" ? "gateway" : kind}`, band: cluster };
}

interface DrawnLane extends MarkedLane {
  runs: Run[];
  /** Each way from the first hop to the last, which is drawn in one row. */
  ways: HopPart[][];
}

/** Of too many branches, the worst are drawn, in their own order. */
function drawnLane(lane: MarkedLane): DrawnLane {
  const worst = (lane.fork?.branches ?? [])
    .toSorted((a, b) => STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status))
    .slice(0, MOST_BRANCHES);
  const runs = runsOf(lane).filter(({ branch }) => !branch || worst.includes(branch));
  const wayBy = (own: Branch | undefined): HopPart[] =>
    runs.filter(({ branch }) => !branch || branch === own).flatMap(({ steps }) => steps.map(({ part }) => part));
  const branches = runs.flatMap(({ branch }) => branch ?? []);
  return { ...lane, runs, ways: branches.length > 0 ? branches.map(wayBy) : [wayBy(undefined)] };
}

/** Ways share a column where they share a hop. A hop that only one has goes after its predecessor's column. */
function columnsOf(lanes: DrawnLane[]): { columns: Column[]; of: Map<HopPart, Column> } {
  const columns: Column[] = [];
  const of = new Map<HopPart, Column>();
  for (const { ways, fork } of lanes) {
    for (const way of ways) {
      let after = -1;
      for (const [index, part] of way.entries()) {
        const wanted = columnOf(part, fork);
        // A branch must stay short of the hop where it joins the ways before it.
        const next = way.slice(index).find((one) => of.has(one));
        const limit = next ? columns.indexOf(of.get(next) as Column) : columns.length;
        const shared =
          of.get(part) ?? columns.find((column, at) => at > after && at < limit && column.key === wanted.key);
        const endOfBand = columns.findLastIndex(({ band }) => band === wanted.band);
        after = shared ? columns.indexOf(shared) : Math.max(after, index === way.length - 1 ? endOfBand : -1) + 1;
        if (!shared) columns.splice(after, 0, wanted);
        of.set(part, shared ?? wanted);
      }
    }
  }
  return { columns, of };
}

function placeEdges(edges: EdgePart[], placed: Map<string, PlacedHop>, columnWidth: number): PlacedEdge[] {
  return edges.flatMap((edge) => {
    const [from, to] = [placed.get(edge.from.id), placed.get(edge.to.id)];
    if (!from || !to) return [];
    const row = edge.lane === "traffic" ? ROWS.main : ROWS.side;
    const top = Math.max(from.y, to.y);
    const x = (from.x + from.width + to.x) / 2;
    const isRoomy = to.x - from.x - from.width >= WIDEST_PORTS;
    const beside = (one: EdgePart): EdgePart[] => edges.filter(({ from, to }) => to === one.from || from === one.to);
    const isLabelled = (other: EdgePart): boolean => other !== edge && other.findings.length > 0;
    const near = beside(edge);
    // An edge at either end has only one column on that side.
    const hasRoomForThree = near.length > 1 && !near.flatMap(beside).some(isLabelled);
    const columns = near.some(isLabelled) ? 1 : hasRoomForThree ? 3 : 2;
    const width = Math.min(WIDEST_LABEL, columnWidth * columns - 4);
    return {
      ...edge,
      from,
      to,
      middle: { x, y: top + row.hop / 2 },
      label: { x: x - width / 2, y: top - row.label, width, height: row.label },
      ports: {
        x: x - columnWidth / 2,
        y: top + (isRoomy ? row.hop / 2 + 4 : row.hop),
        width: columnWidth,
        height: row.ports,
      },
      rates: { x: x - columnWidth / 2, y: top + row.hop + row.ports, width: columnWidth, height: row.rates },
    };
  });
}

/** Fills the given width, or goes beyond it rather than become too small to read. */
export function layOutPath(marked: MarkedLane[], availableWidth: number): PathLayout {
  const lanes = marked.map(drawnLane);
  const { columns, of } = columnsOf(lanes);
  const columnWidth = Math.max(NARROWEST_COLUMN, Math.floor((availableWidth - LANE_LABEL_WIDTH) / columns.length));
  const hopWidth = Math.min(WIDEST_HOP, columnWidth - Math.max(NARROWEST_GAP, Math.floor((columnWidth - 75) / 2)));
  const left = (column: number): number => LANE_LABEL_WIDTH + column * columnWidth;
  const placed = new Map<string, PlacedHop>();
  const labels: PathLayout["lanes"] = [];
  const memberRows: { cluster: string | null; y: number; height: number }[] = [];
  let height = BAND_HEADER;

  for (const { lane, status, ways, fork } of lanes) {
    const row = lane === "traffic" ? ROWS.main : ROWS.side;
    labels.push({ lane, status, x: 0, y: height + row.label, width: LANE_LABEL_WIDTH, height: row.hop });
    for (const [index, way] of ways.entries()) {
      if (fork?.of === "members") {
        if (index > 0) height += BAND_HEADER + 6;
        const cluster = way.at(-1)?.hop.cluster ?? null;
        memberRows.push({ cluster, y: height - BAND_HEADER, height: BAND_HEADER + row.label + row.hop + row.ports });
      }
      for (const part of way.filter(({ id }) => !placed.has(id))) {
        const x = left(columns.indexOf(of.get(part) as Column)) + (columnWidth - hopWidth) / 2;
        placed.set(part.id, { ...part, x, y: height + row.label, width: hopWidth, height: row.hop });
      }
      // Branches have no rates, and are drawn below the first.
      height += row.label + row.hop + row.ports + (index === 0 ? row.rates : 0);
    }
  }
  if (memberRows.length === 0) height += 10;

  const spans: (Pick<Box, "x" | "width"> & Pick<Column, "band">)[] = [];
  for (const [index, { band }] of columns.entries()) {
    const last = spans.at(-1);
    if (last?.band === band) last.width += columnWidth;
    else spans.push({ band, x: left(index) + 3, width: columnWidth - 6 });
  }
  return {
    width: left(columns.length),
    height,
    bands: spans.flatMap(({ band, ...span }) =>
      band === MEMBERS ? memberRows.map((row) => ({ ...span, ...row })) : [{ ...span, cluster: band, y: 0, height }],
    ),
    lanes: labels,
    hops: [...placed.values()],
    edges: lanes.flatMap(({ runs }) => placeEdges(edgesOf(runs), placed, columnWidth)),
    leftOut: lanes.flatMap(
      ({ fork, runs }) => fork?.branches.filter((one) => !runs.some(({ branch }) => branch === one)) ?? [],
    ),
  };
}
