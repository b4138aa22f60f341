// Past snapshots. Each object, Event or result is held once, with the time from which it was there, so a frame costs
// only what has been replaced since.
import { groupBy } from "@/lib/collections";
import type { ClusterSnapshot, Snapshot } from "@/lib/model/snapshot";

const MEASURED = ["probes", "beliefs", "rejections", "traffic", "proxies", "trafficReads"] as const;
/** A parsed object takes about this many bytes of heap for each character of its JSON. */
const BYTES_PER_CHARACTER = 2;
const BYTES_PER_PART = 120;

interface Part {
  item: object;
  /** The list that it belongs in. */
  list: string;
  from: number;
  bytes: number;
}

export interface Frame {
  /** Its place on the timeline, by the clock as it is now. */
  at: number;
  /** By the clock of that time, which dated its probes too. */
  readonly takenAt: string;
  /** It shows a change of status or what led up to one, and is not thinned out. */
  isPinned: boolean;
  /** What no later frame has. */
  lastHeld: Part[];
}

/** A snapshot with its lists emptied. */
function outlineOf(snapshot: Snapshot): Snapshot {
  const clusters = snapshot.clusters.map((cluster) => ({ ...cluster, objects: [], events: cluster.events && [] }));
  return { ...snapshot, takenAt: "", clusters, ...Object.fromEntries(MEASURED.map((name) => [name, []])) };
}

function listsOf(snapshot: Snapshot): [list: string, items: readonly object[]][] {
  return [
    ...MEASURED.map((name): [string, readonly object[]] => [name, snapshot[name]]),
    ...snapshot.clusters.flatMap(({ name, objects, events = [] }): [string, readonly object[]][] => [
      [`objects/${name}`, objects],
      [`events/${name}`, events],
    ]),
  ];
}

export class Frames {
  /** Oldest first. */
  readonly all: Frame[] = [];
  /** An estimate of what is held beyond the present snapshot. */
  bytes = 0;
  /** The part of that which is proxies' readings. */
  trafficBytes = 0;
  private readonly present = new Map<object, Part & { seenAt: number }>();
  private outline: { value: Snapshot; text: string } | undefined;

  add(at: number, snapshot: Snapshot): Frame {
    const value = outlineOf(snapshot);
    const text = JSON.stringify(value);
    if (this.outline?.text !== text) this.outline = { value, text };
    const lists: [string, readonly object[]][] = [["outline", [this.outline.value]], ...listsOf(snapshot)];
    for (const [list, items] of lists) {
      for (const item of items) {
        const part = this.present.get(item);
        if (part) part.seenAt = at;
        else this.present.set(item, { item, list, from: at, bytes: 0, seenAt: at });
      }
    }
    for (const part of this.present.values()) if (part.seenAt !== at) this.retire(part);
    const frame = { at, takenAt: snapshot.takenAt, isPinned: false, lastHeld: [] };
    this.all.push(frame);
    return frame;
  }

  moveBack(milliseconds: number): void {
    for (const part of this.present.values()) part.seenAt -= milliseconds;
    for (const part of [...this.present.values(), ...this.all.flatMap(({ lastHeld }) => lastHeld)])
      part.from -= milliseconds;
    for (const frame of this.all) frame.at -= milliseconds;
  }

  /** The last frame that is not later than this. */
  at(time: number): Frame | undefined {
    return this.all.findLast(({ at }) => at <= time);
  }

  /** Any but the newest may be dropped. */
  drop(frame: Frame): void {
    const index = this.all.indexOf(frame);
    const previous = this.all[index - 1];
    for (const part of frame.lastHeld) {
      if (previous && part.from <= previous.at) previous.lastHeld.push(part);
      else this.count(part, -1);
    }
    frame.lastHeld = [];
    this.all.splice(index, 1);
  }

  snapshotOf({ at, takenAt }: Frame): Snapshot {
    const candidates = [
      ...this.present.values(),
      ...this.all.flatMap((frame) => (frame.at >= at ? frame.lastHeld : [])),
    ];
    const lists = groupBy(
      candidates.filter(({ from }) => from <= at),
      ({ list }) => list,
    );
    const on = (list: string): object[] => lists.get(list)?.map(({ item }) => item) ?? [];
    const outline = on("outline")[0] as Snapshot;
    return {
      ...outline,
      ...Object.fromEntries(MEASURED.map((name) => [name, on(name)])),
      takenAt,
      clusters: outline.clusters.map(
        (cluster) =>
          ({
            ...cluster,
            objects: on(`objects/${cluster.name}`),
            events: cluster.events && on(`events/${cluster.name}`),
          }) as ClusterSnapshot,
      ),
    };
  }

  private count({ bytes, list }: Part, sign: 1 | -1): void {
    this.bytes += sign * bytes;
    if (list === "proxies") this.trafficBytes += sign * bytes;
  }

  private retire(part: Part): void {
    this.present.delete(part.item);
    part.bytes = BYTES_PER_PART + JSON.stringify(part.item).length * BYTES_PER_CHARACTER;
    this.count(part, 1);
    this.all.at(-1)?.lastHeld.push(part);
  }
}
