// Past snapshots. Each object, Event or result is held once, with the time from which it was there, so a frame costs
// only what has been replaced since. That is kept compressed, in bundles of what the same frames hold.
import { groupBy } from "@/lib/collections";
import type { ClusterSnapshot, Snapshot } from "@/lib/model/snapshot";
import { Packer, unpacked, type Packed } from "./packer";

const MEASURED = ["probes", "beliefs", "rejections", "traffic", "proxies", "trafficReads"] as const;
const BYTES_PER_PART = 150;
/** A longer text would go to V8's space for large objects, which only a full collection frees. */
const MOST_IN_A_BUNDLE = 30;

interface Part {
  /** One item. Once that has been replaced, and is sure to be kept, a bundle of them. */
  held: { item: object } | Packed;
  /** The list that it belongs in. */
  list: string;
  from: number;
  seenAt: number;
}

function bytesOf({ held }: Part): number {
  return "item" in held ? 0 : BYTES_PER_PART + held.data.length;
}

function kindOf(item: object, list: string): string {
  return "kind" in item ? String(item.kind) : list.replace(/\/.*/s, "");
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
  private readonly present = new Map<object, Part>();
  private readonly packer = new Packer();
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
        else this.present.set(item, { held: { item }, list, from: at, seenAt: at });
      }
    }
    for (const [item, part] of this.present) {
      if (part.seenAt === at) continue;
      this.present.delete(item);
      this.all.at(-1)?.lastHeld.push(part);
    }
    const frame = { at, takenAt: snapshot.takenAt, isPinned: false, lastHeld: [] };
    this.all.push(frame);
    return frame;
  }

  /** Packs what the newest frame replaced. Call it once the frame before has been kept or dropped. */
  settle(): void {
    const frame = this.all.at(-2);
    if (!frame) return;
    const loose = frame.lastHeld.flatMap(({ held, list, from }) =>
      "item" in held ? { item: held.item, list, from: this.firstFrameFrom(from), kind: kindOf(held.item, list) } : [],
    );
    frame.lastHeld = frame.lastHeld.filter(({ held }) => !("item" in held));
    for (const alike of groupBy(loose, ({ list, from, kind }) => `${from} ${kind} ${list}`).values()) {
      const [{ list, from, kind }] = alike;
      const items = alike.map(({ item }) => item);
      for (let start = 0; start < items.length; start += MOST_IN_A_BUNDLE) {
        const held = this.packer.pack(items.slice(start, start + MOST_IN_A_BUNDLE), kind);
        const part = { held, list, from, seenAt: frame.at };
        frame.lastHeld.push(part);
        this.count(part, 1);
      }
    }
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
    const on = (list: string): object[] =>
      lists.get(list)?.flatMap(({ held }) => ("item" in held ? [held.item] : unpacked(held))) ?? [];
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

  /** The time of the first frame that is not earlier than this. */
  private firstFrameFrom(time: number): number {
    return this.all[this.all.findLastIndex(({ at }) => at < time) + 1]?.at ?? time;
  }

  private count(part: Part, sign: 1 | -1): void {
    this.bytes += sign * bytesOf(part);
    if (part.list === "proxies") this.trafficBytes += sign * bytesOf(part);
  }
}
