import { hasSameItems, indexBy, NONE } from "@/lib/collections";
import { harmOf, type VerdictRun } from "@/lib/history/timeline";
import { memoizeByText } from "@/lib/memo";
import { keyOf, type MirrorId } from "@/lib/model/mirror-id";
import type { MirrorReport, Report } from "@/lib/model/report";

const BYTES_PER_RUN = 80;
const BYTES_PER_MIRROR = 400;

interface Track {
  runs: VerdictRun[];
  linkId: string | null;
}

type Causes = VerdictRun["causes"];

/** Mirrors with the same findings share one list. */
function causeLists(findings: Report["findings"]): (mirror: MirrorReport) => Causes {
  const faults = indexBy(
    findings.filter(({ severity }) => severity !== "info"),
    ({ id }) => id,
  );
  const listOf = memoizeByText(Infinity, (ids): Causes =>
    ids.split("\n").flatMap((id) => {
      const title = faults.get(id)?.title;
      return title === undefined ? [] : { id, title };
    }),
  );
  return (mirror) => (harmOf(mirror) > 0 ? listOf(mirror.findings.join("\n")) : NONE);
}

function isSame(one: Causes, other: Causes): boolean {
  return one.length === other.length && one.every(({ id }, index) => id === other[index]?.id);
}

/** Each mirror's status and causes over time. One that stays the same costs nothing more. */
export class StatusRuns {
  private readonly tracks = new Map<string, Track>();
  private runCount = 0;
  private last: { mirrors: readonly MirrorReport[]; tracks: Track[] } = { mirrors: [], tracks: [] };

  get bytes(): number {
    return this.runCount * BYTES_PER_RUN + this.tracks.size * BYTES_PER_MIRROR;
  }

  /** Says whether any of them changed. */
  record(at: number, { mirrors, findings }: Pick<Report, "mirrors" | "findings">): boolean {
    const causesOf = causeLists(findings);
    const countBefore = this.runCount;
    const { last } = this;
    const tracks = mirrors.map(
      (mirror, index) =>
        (mirror === last.mirrors[index] ? last.tracks[index] : undefined) ?? this.tracked(mirror, at, causesOf(mirror)),
    );
    if (!hasSameItems(tracks, last.tracks)) {
      const seen = new Set(tracks);
      for (const track of last.tracks) if (!seen.has(track)) this.extend(track, at, "absent", NONE);
    }
    this.last = { mirrors, tracks };
    return this.runCount > countBefore;
  }

  /** The first run begins at `from`. */
  of(id: MirrorId, from: number): Track {
    const { runs = [], linkId = null } = this.tracks.get(keyOf(id)) ?? {};
    const { status = "absent", causes = NONE } = runs.findLast((run) => run.from <= from) ?? {};
    return { runs: [{ from, status, causes }, ...runs.filter((run) => run.from > from)], linkId };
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

  private tracked(mirror: MirrorReport, at: number, causes: Causes): Track {
    const key = keyOf(mirror);
    const track = this.tracks.get(key) ?? { runs: [], linkId: null };
    this.tracks.set(key, track);
    track.linkId = mirror.linkId;
    this.extend(track, at, mirror.status, causes);
    return track;
  }

  private extend({ runs }: Track, from: number, status: VerdictRun["status"], causes: Causes): void {
    const last = runs.at(-1);
    if (last?.status === status && isSame(last.causes, causes)) return;
    runs.push({ from, status, causes });
    this.runCount++;
  }
}
