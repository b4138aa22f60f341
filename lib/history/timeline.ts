// What the history says of one mirror. Times are milliseconds since the epoch.
import type { Status } from "../model/report";
import type { FieldChange } from "./field-changes";

/** A status lasts until the next run begins. `absent`: there was no such mirror. */
export interface StatusRun {
  from: number;
  status: Status | "absent";
}

export interface Span {
  from: number;
  until: number;
}

/** The slowest answer within its span. Null if a probe failed. */
export interface LatencySample extends Span {
  ms: number | null;
}

/** When a mirror got worse, and what changed just before. */
export interface Outage {
  at: number;
  status: StatusRun["status"];
  /** The time of the record that the broken one is compared with. */
  since: number;
  changes: FieldChange[];
  /** How many more fields changed than are listed. */
  omitted: number;
}

export interface Timeline extends Span {
  runs: StatusRun[];
  /** While the process was suspended. */
  gaps: Span[];
  latency: LatencySample[];
  /** Where the last latency was measured from. */
  measuredFrom: string | null;
  break: Outage | null;
}

export interface TimelineView {
  /** Null for files and the demo, and until the clusters have been read. */
  timeline: Timeline | null;
}

/** A probe needs a few rounds to notice a change, so its cause can lie this far before a break. */
export const LEAD_UP_MS = 30_000;

const HARM: Partial<Record<StatusRun["status"], number>> = { degraded: 1, failing: 2 };

function harmOf(run: StatusRun | undefined): number {
  return (run && HARM[run.status]) ?? 0;
}

export function runAt(runs: StatusRun[], time: number): StatusRun | undefined {
  return runs.findLast(({ from }) => from <= time);
}

/**
 * The break that a time belongs to: the one that it lies in, or else the next, or else the latest. `notBefore` is when
 * the trouble before it ended or began, since what changed earlier explains that one.
 */
export function breakNear(runs: StatusRun[], time: number): { run: StatusRun; notBefore: number } | undefined {
  const breaks = runs.filter((run, index) => index > 0 && harmOf(run) > harmOf(runs[index - 1]));
  const last = breaks.findLast(({ from }) => from <= time);
  const run = harmOf(runAt(runs, time)) > 0 ? last : (breaks.find(({ from }) => from > time) ?? last);
  if (!run) return undefined;
  const earlier = runs.slice(0, runs.indexOf(run));
  const trouble = earlier.findLastIndex((one) => harmOf(one) > 0 || one.status === "absent");
  return { run, notBefore: (earlier[trouble + 1] ?? earlier[trouble])?.from ?? 0 };
}
