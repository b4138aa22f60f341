import { isNonEmpty, present, unique } from "@/lib/collections";
import { changesSince } from "@/lib/history/changes";
import { focusOn, namespacesAlong, type Focus } from "@/lib/history/focus";
import {
  LEAD_UP_MS,
  LOOKS_BACK_MS,
  turnsNear,
  turnsOf,
  type ExplainedTurn,
  type Span,
  type Timeline,
  type Turn,
} from "@/lib/history/timeline";
import type { Changes } from "@/lib/model/changes";
import type { MirrorId } from "@/lib/model/mirror-id";
import type { Snapshot } from "@/lib/model/snapshot";
import type { Steps } from "@/lib/steps";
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

export const BOUNDS: Bounds = { ageMs: 6 * 3600_000, frames: 1500, bytes: 24 * 2 ** 20 };
/** How close together the frames are in which no status changed. */
const SPACING_MS = 5000;
/** Recording never pauses this long, unless the process is suspended. */
export const GAP_MS = 60_000;
/** A past moment of a fleet is large, so one that nobody looks at any more is let go. */
const MOMENT_KEPT_MS = 30_000;
/** Readings are replaced all the time. Past this share of the bytes, frames that show no change are thinned out. */
const TRAFFIC_SHARE = 1 / 4;

/**
 * What the report was, as far back as its bounds allow. Every change of status has a frame, and a status is forgotten
 * together with its frame, so any moment shows the status that the timeline gives it.
 */
export class History {
  private readonly frames = new Frames();
  private readonly statuses = new StatusRuns();
  private readonly latencies = new Latencies();
  /** All that any Link has led through. */
  private readonly linkNamespaces = new Set<string>();
  private gaps: Span[] = [];
  private readonly moments = new LruCache<Moment>(2);
  private momentAskedAt = 0;
  private readonly changes = new LruCache<Changes | undefined>(200);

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
    for (const namespace of namespacesAlong(report.links)) this.linkNamespaces.add(namespace);
    if (this.statuses.record(at, report)) {
      this.pin(frame);
    } else if (previous && beforeThat && !previous.isPinned && previous.at - beforeThat.at < SPACING_MS) {
      this.frames.drop(previous);
    }
    this.frames.settle();
    this.keepWithinBounds(at);
    if (at - this.momentAskedAt > MOMENT_KEPT_MS) this.moments.clear();
  }

  /**
   * Keeps the last record and its lead-up from being thinned out, for work that must wait. That work gets the snapshot
   * back when it runs, unless the bounds have forgotten it, and holds no memory of its own meanwhile.
   */
  holdLast(): () => Snapshot | undefined {
    const frame = this.frames.all.at(-1);
    if (frame) this.pin(frame);
    return () => (frame && this.frames.all.includes(frame) ? this.frames.snapshotOf(frame) : undefined);
  }

  /** Follows a clock that was set back, so that the past stays before the present and recording goes on. */
  moveBack(milliseconds: number): void {
    if (milliseconds === 0) return;
    for (const part of [this.frames, this.statuses, this.latencies]) part.moveBack(milliseconds);
    this.gaps = this.gaps.map(({ from, until }) => ({ from: from - milliseconds, until: until - milliseconds }));
    this.moments.clear();
    this.changes.clear();
  }

  /** The last record at or before a time. Undefined if the history does not cover it. */
  momentAt(time: number, now: number): Moment | undefined {
    const isInGap = this.gaps.some(({ from, until }) => from < time && time < until);
    const frame = time <= now && !isInGap ? this.frames.at(time) : undefined;
    this.momentAskedAt = now;
    return frame && this.momentOf(frame);
  }

  /** As it is when the first step is taken. */
  *timelineOf(id: MirrorId, now: number, picked = now): Steps<Timeline | null> {
    const from = this.beginsAt;
    if (from === undefined) return null;
    const { runs, linkId } = this.statuses.of(id, from);
    const { samples = [], measuredFrom = null } = this.latencies.of(linkId) ?? {};
    const until = Math.max(now, this.frames.all.at(-1)?.at ?? now);
    const [turns, gaps, latency] = [turnsOf(runs), [...this.gaps], [...samples]];
    const explained: ExplainedTurn[] = [];
    for (const turn of turnsNear(turns, picked)) explained.push(...(yield* this.explained(id, turn)));
    return {
      from,
      until,
      runs: runs
        .filter(({ status }, index) => status !== runs[index - 1]?.status)
        .map((run) => ({ from: run.from, status: run.status })),
      gaps,
      latency,
      measuredFrom,
      turns: explained,
      turnCount: turns.length,
    };
  }

  /** What changed in the lead-up to a snapshot. Undefined if nothing was recorded before it. */
  *changesBefore(
    snapshot: Snapshot,
    focus: Focus,
    notBefore = 0,
    at = Date.parse(snapshot.takenAt),
  ): Steps<Changes | undefined> {
    const earlier: Snapshot[] = [];
    for (const frame of this.framesBefore(at, notBefore)) {
      // It may have been dropped during a pause.
      if (this.frames.all.includes(frame)) earlier.push(this.frames.snapshotOf(frame));
      yield;
    }
    return isNonEmpty(earlier) ? yield* changesSince(earlier, snapshot, focus) : undefined;
  }

  get beginsAt(): number | undefined {
    return this.frames.all[0]?.at;
  }

  private pin(frame: Frame): void {
    for (const one of [frame, ...this.framesBefore(frame.at, 0)]) one.isPinned = true;
  }

  private momentOf(frame: Frame): Moment {
    return this.moments.get(String(frame.at), () => {
      const snapshot = this.frames.snapshotOf(frame);
      return { snapshot, report: diagnose(snapshot), isLive: true, isPast: true };
    });
  }

  private *explained(id: MirrorId, turn: Turn): Steps<ExplainedTurn[]> {
    const key = JSON.stringify([id, turn.at]);
    // Many timelines may wait here for their turn, so no snapshot is unpacked before it.
    if (!this.changes.has(key)) yield;
    const [frame, focus] = [this.frames.at(turn.at), focusOn(id, [...this.linkNamespaces])];
    const found =
      frame && !this.changes.has(key)
        ? yield* this.changesBefore(this.frames.snapshotOf(frame), focus, turn.notBefore, turn.at)
        : undefined;
    const changes = this.changes.get(key, () => found);
    return changes ? [{ ...turn, changes }] : [];
  }

  /** Latest first. */
  private framesBefore(time: number, notBefore: number): Frame[] {
    const frames = LOOKS_BACK_MS.map((back) => this.frames.at(Math.max(time - back, notBefore)) ?? this.frames.all[0]);
    return unique(frames.filter(present)).filter(({ at }) => at < time);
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
