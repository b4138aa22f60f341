import { hasSameItems } from "@/lib/collections";
import type { StatusRun } from "@/lib/history/timeline";
import type { MirrorId } from "@/lib/model/mirror-id";
import type { MirrorReport } from "@/lib/model/report";

const BYTES_PER_RUN = 80;
const BYTES_PER_MIRROR = 400;

interface Track {
  runs: StatusRun[];
  linkId: string | null;
}

function keyOf({ cluster, namespace, name }: MirrorId): string {
  return `${namespace}/${name}/${cluster}`;
}

/** Each mirror's status over time. One that stays the same costs nothing more. */
export class StatusRuns {
  private readonly tracks = new Map<string, Track>();
  private runCount = 0;
  private last: { mirrors: readonly MirrorReport[]; tracks: Track[] } = { mirrors: [], tracks: [] };

  get bytes(): number {
    return this.runCount * BYTES_PER_RUN + this.tracks.size * BYTES_PER_MIRROR;
  }

  /** Says whether any status changed. */
  record(at: number, mirrors: readonly MirrorReport[]): boolean {
    const countBefore = this.runCount;
    const { last } = this;
    const tracks = mirrors.map(
      (mirror, index) => (mirror === last.mirrors[index] ? last.tracks[index] : undefined) ?? this.tracked(mirror, at),
    );
    if (!hasSameItems(tracks, last.tracks)) {
      const seen = new Set(tracks);
      for (const track of last.tracks) if (!seen.has(track)) this.extend(track, at, "absent");
    }
    this.last = { mirrors, tracks };
    return this.runCount > countBefore;
  }

  /** The first run begins at `from`. */
  of(id: MirrorId, from: number): Track {
    const { runs = [], linkId = null } = this.tracks.get(keyOf(id)) ?? {};
    const status = runs.findLast((run) => run.from <= from)?.status ?? "absent";
    return { runs: [{ from, status }, ...runs.filter((run) => run.from > from)], linkId };
  }

  moveBack(milliseconds: number): void {
    for (const track of this.tracks.values())
      track.runs = track.runs.map((run) => ({ ...run, from: run.from - milliseconds }));
  }

  forgetBefore(time: number): void {
    for (const [key, { runs }] of this.tracks) {
      const current = runs.findLastIndex(({ from }) => from <= time);
      if (current < 0) continue;
      const ended = runs[current]?.status === "absent" ? current + 1 : current;
      this.runCount -= runs.splice(0, ended).length;
      if (runs.length === 0) this.tracks.delete(key);
    }
  }

  private tracked(mirror: MirrorReport, at: number): Track {
    const key = keyOf(mirror);
    const track = this.tracks.get(key) ?? { runs: [], linkId: null };
    this.tracks.set(key, track);
    track.linkId = mirror.linkId;
    this.extend(track, at, mirror.status);
    return track;
  }

  private extend({ runs }: Track, from: number, status: StatusRun["status"]): void {
    if (runs.at(-1)?.status === status) return;
    runs.push({ from, status });
    this.runCount++;
  }
}
