// Places a mirror's lanes. Positions follow from the hops alone, so a finding that comes or goes moves nothing.
import type { MarkedHop, MarkedLane, NumberedFinding } from "../report/lanes";
import type { Hop, Lane, Status } from "../report/schema";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface PlacedHop extends Box {
  id: string;
  lane: Lane;
  hop: Hop;
  findings: NumberedFinding[];
}

export interface PlacedEdge {
  id: string;
  lane: Lane;
  from: PlacedHop;
  to: PlacedHop;
  findings: NumberedFinding[];
  /** The room for the edge's label, above it. */
  label: Box;
}

export interface PathLayout {
  width: number;
  height: number;
  /** One per run of columns in the same cluster. Null is the network between. */
  bands: (Box & { cluster: string | null })[];
  lanes: (Box & { lane: Lane; status: Status })[];
  hops: PlacedHop[];
  edges: PlacedEdge[];
}

const LANE_LABEL_WIDTH = 92;
const NARROWEST_COLUMN = 128;
const WIDEST_HOP = 150;
const NARROWEST_GAP = 26;
const BAND_HEADER = 28;
const WIDEST_LABEL = 280;
const ROWS = { main: { label: 46, hop: 88 }, side: { label: 38, hop: 48 } };

function columnKey({ kind, cluster }: Hop, lane: Lane): string {
  // The API server stands where the gateway does: it is as far into the target as that lane goes.
  return `${cluster ?? ""}/${lane === "api" && kind === "service" ? "gateway" : kind}`;
}

/** Lanes share a column where they share a hop. A hop that only one lane has goes after its predecessor's column. */
function columnsOf(lanes: MarkedLane[]): { key: string; cluster: string | null }[] {
  const columns: { key: string; cluster: string | null }[] = [];
  for (const { lane, hops } of lanes) {
    let after = -1;
    for (const [index, { hop }] of hops.entries()) {
      const key = columnKey(hop, lane);
      const shared = columns.findIndex((column, at) => at > after && column.key === key);
      const endOfBand = columns.findLastIndex(({ cluster }) => cluster === hop.cluster);
      const isLast = index === hops.length - 1;
      after = shared >= 0 ? shared : Math.max(after, isLast ? endOfBand : -1) + 1;
      if (shared < 0) columns.splice(after, 0, { key, cluster: hop.cluster });
    }
  }
  return columns;
}

function edgesOf(hops: PlacedHop[], labelHeight: number, columnWidth: number): PlacedEdge[] {
  return hops.flatMap((to, index) => {
    const from = hops[index - 1];
    if (!from) return [];
    const hasNeighbour = [from, hops[index + 1]].some((one) => one?.findings.length);
    const width = hasNeighbour ? columnWidth - 4 : Math.min(WIDEST_LABEL, columnWidth * 2 - 4);
    const middle = (from.x + from.width + to.x) / 2;
    const label = { x: middle - width / 2, y: to.y - labelHeight, width, height: labelHeight };
    return [
      { id: `${to.lane}:${from.hop.kind}>${to.hop.kind}`, lane: to.lane, from, to, findings: to.findings, label },
    ];
  });
}

/** Fills the given width, or goes beyond it rather than become too small to read. */
export function layOutPath(lanes: MarkedLane[], availableWidth: number): PathLayout {
  const columns = columnsOf(lanes);
  const columnWidth = Math.max(NARROWEST_COLUMN, Math.floor((availableWidth - LANE_LABEL_WIDTH) / columns.length));
  const hopWidth = Math.min(WIDEST_HOP, columnWidth - NARROWEST_GAP);
  const left = (column: number): number => LANE_LABEL_WIDTH + column * columnWidth;
  const layout: PathLayout = {
    width: left(columns.length),
    height: BAND_HEADER,
    bands: [],
    lanes: [],
    hops: [],
    edges: [],
  };

  for (const { lane, status, hops } of lanes) {
    const row = lane === "traffic" ? ROWS.main : ROWS.side;
    const y = layout.height + row.label;
    let column = -1;
    const placed = hops.map(({ hop, findings }: MarkedHop): PlacedHop => {
      column = columns.findIndex(({ key }, at) => at > column && key === columnKey(hop, lane));
      return {
        id: `${lane}:${hop.kind}`,
        lane,
        hop,
        findings,
        x: left(column) + (columnWidth - hopWidth) / 2,
        y,
        width: hopWidth,
        height: row.hop,
      };
    });
    layout.lanes.push({ lane, status, x: 0, y, width: LANE_LABEL_WIDTH, height: row.hop });
    layout.hops.push(...placed);
    layout.edges.push(...edgesOf(placed, row.label, columnWidth));
    layout.height = y + row.hop;
  }
  layout.height += 14;

  for (const [index, { cluster }] of columns.entries()) {
    const last = layout.bands.at(-1);
    if (last?.cluster === cluster) last.width += columnWidth;
    else layout.bands.push({ cluster, x: left(index) + 3, y: 0, width: columnWidth - 6, height: layout.height });
  }
  return layout;
}
