import { fieldChanges } from "@/lib/history/field-changes";
import { pathObjects } from "@/lib/history/path-objects";
import { surroundingsOf } from "@/lib/history/surroundings";
import { breakNear, LEAD_UP_MS, type Outage, type StatusRun, type Span, type Timeline } from "@/lib/history/timeline";
import type { MirrorId } from "@/lib/model/mirror-id";
import { diagnose } from "@/lib/verdict/diagnose";
import type { Moment } from "@/lib/views/view";
import { Frames, type Frame } from "./frames";
import { Latencies } from "./latencies";
import { LruCache } from "./lru-cache";
import { StatusRuns } from "./status-runs";

export interface Bounds {
  ageMs: number;
  frames: number;
  bytes: number;
}

export const BOUNDS: Bounds = { ageMs: 6 * 3600_000, frames: 1500, bytes: 64 * 2 ** 20 };
/** How close together the frames are in which no status changed. */
const SPACING_MS = 5000;
/** Recording never pauses this long, unless the process is suspended. */
const GAP_MS = 60_000;
/** A past moment of a fleet is large, so one that nobody looks at any more is let go. */
const MOMENT_KEPT_MS = 30_000;
/** Readings are replaced all the time. Past this share of the bytes, frames that show no change are thinned out. */
const TRAFFIC_SHARE = 1 / 4;
const MOST_CHANGES = 30;

/**
 * What the report was, as far back as its bounds allow. Every change of status has a frame, and a status is forgotten
 * together with its frame, so any moment shows the status that the timeline gives it.
 */
export class History {
  private readonly frames = new Frames();
  private readonly statuses = new StatusRuns();
  private readonly latencies = new Latencies();
  private gaps: Span[] = [];
  private readonly moments = new LruCache<Moment>(2);
  private momentAskedAt = 0;
  private readonly breaks = new LruCache<Outage>(50);

  constructor(private readonly bounds = BOUNDS) {}

  get size(): Omit<Bounds, "ageMs"> {
    return { frames: this.frames.all.length, bytes: this.frames.bytes + this.statuses.bytes };
  }

  record({ snapshot, report }: Pick<Moment, "snapshot" | "report">): void {
    const at = Date.parse(snapshot.takenAt);
    const [previous, beforeThat] = [this.frames.all.at(-1), this.frames.all.at(-2)];
    if (previous && at <= previous.at) return;
    if (previous && at - previous.at > GAP_MS) this.gaps.push({ from: previous.at + SPACING_MS, until: at });
    const frame = this.frames.add(at, snapshot);
    this.latencies.record(report.links);
    if (this.statuses.record(at, report.mirrors)) {
      for (const one of [frame, previous, this.frames.at(at - LEAD_UP_MS)]) if (one) one.isPinned = true;
    } else if (previous && beforeThat && !previous.isPinned && previous.at - beforeThat.at < SPACING_MS) {
      this.frames.drop(previous);
    }
    this.keepWithinBounds(at);
    if (at - this.momentAskedAt > MOMENT_KEPT_MS) this.moments.clear();
  }

  /** Follows a clock that was set back, so that the past stays before the present and recording goes on. */
  moveBack(milliseconds: number): void {
    if (milliseconds === 0) return;
    for (const part of [this.frames, this.statuses, this.latencies]) part.moveBack(milliseconds);
    this.gaps = this.gaps.map(({ from, until }) => ({ from: from - milliseconds, until: until - milliseconds }));
    this.moments.clear();
    this.breaks.clear();
  }

  /** The last record at or before a time. Undefined if the history does not cover it. */
  momentAt(time: number, now: number): Moment | undefined {
    const isInGap = this.gaps.some(({ from, until }) => from < time && time < until);
    const frame = time <= now && !isInGap ? this.frames.at(time) : undefined;
    this.momentAskedAt = now;
    return frame && this.momentOf(frame);
  }

  timelineOf(id: MirrorId, now: number, picked = now): Timeline | null {
    const from = this.beginsAt;
    if (from === undefined) return null;
    const { runs, linkId } = this.statuses.of(id, from);
    const { samples = [], measuredFrom = null } = this.latencies.of(linkId) ?? {};
    const until = Math.max(now, this.frames.all.at(-1)?.at ?? now);
    return {
      from,
      until,
      runs,
      gaps: this.gaps,
      latency: samples,
      measuredFrom,
      break: this.breakOf(id, runs, picked),
    };
  }

  get beginsAt(): number | undefined {
    return this.frames.all[0]?.at;
  }

  private momentOf(frame: Frame): Moment {
    return this.moments.get(String(frame.at), () => {
      const snapshot = this.frames.snapshotOf(frame);
      return { snapshot, report: diagnose(snapshot), isLive: true, isPast: true };
    });
  }

  private breakOf(id: MirrorId, runs: StatusRun[], picked: number): Outage | null {
    const near = breakNear(runs, picked);
    if (!near) return null;
    const { from: at, status } = near.run;
    const [first, last] = [this.frames.at(Math.max(at - LEAD_UP_MS, near.notBefore)), this.frames.at(at)];
    if (!first || !last) return null;
    return this.breaks.get(JSON.stringify([id, first.at, at]), () => {
      const [before, after] = [this.frames.snapshotOf(first), this.frames.snapshotOf(last)];
      const reports = [after, before].map((snapshot) => diagnose(surroundingsOf(snapshot, id)));
      const changes = fieldChanges(before, after, pathObjects(reports, id));
      const omitted = Math.max(0, changes.length - MOST_CHANGES);
      return { at, status, since: first.at, changes: changes.slice(0, MOST_CHANGES), omitted };
    });
  }

  private keepWithinBounds(now: number): void {
    const { all } = this.frames;
    const isTooBig = (): boolean => this.size.frames > this.bounds.frames || this.size.bytes > this.bounds.bytes;
    const isTooOld = (): boolean => now - (this.beginsAt ?? now) > this.bounds.ageMs;
    while (all.length > 1 && (isTooOld() || isTooBig())) {
      const spare = isTooOld() ? undefined : this.leastMissed(now);
      if (spare) this.frames.drop(spare);
      else this.forgetOldest();
    }
    while (this.frames.trafficBytes > this.bounds.bytes * TRAFFIC_SHARE) {
      const spare = this.leastMissed(now);
      if (!spare) break;
      this.frames.drop(spare);
    }
  }

  /** The frame whose loss leaves the smallest hole for its age. The newest are spared, in case a break follows. */
  private leastMissed(now: number): Frame | undefined {
    const { all } = this.frames;
    let least: { frame: Frame; hole: number } | undefined;
    for (const [index, frame] of all.entries()) {
      const [previous, next] = [all[index - 1], all[index + 1]];
      if (!previous || !next || frame.isPinned || now - next.at < LEAD_UP_MS) continue;
      const hole = (next.at - previous.at) / (now - frame.at);
      if (!least || hole < least.hole) least = { frame, hole };
    }
    return least?.frame;
  }

  private forgetOldest(): void {
    const [oldest, next] = this.frames.all;
    if (!oldest || !next) return;
    this.frames.drop(oldest);
    this.statuses.forgetBefore(next.at);
    this.latencies.forgetBefore(next.at);
    this.gaps = this.gaps.filter(({ until }) => until > next.at);
  }
}
