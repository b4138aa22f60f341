// How long a mirror or a Link had each status. Times are milliseconds since the epoch.
import { sumOf } from "../collections";
import type { Span, StatusRun } from "../history/timeline";
import type { HistoryState, IncidentSummary } from "../model/incident";

type RunStatus = StatusRun["status"];
export type StatusSpan = Span & { status: RunStatus };

/** Where processes that watched at once disagree, a fault outranks all, and knowing outranks not knowing. */
const PRECEDENCE: RunStatus[] = ["failing", "degraded", "working", "untested", "unknown", "absent"];
const DAY_MS = 86_400_000;
export const PERIODS = [
  { name: "day", ms: DAY_MS, slots: 48 },
  { name: "week", ms: 7 * DAY_MS, slots: 56 },
  { name: "month", ms: 30 * DAY_MS, slots: 60 },
] as const;

/** What they leave of the whole time is a gap, in which nothing watched it. */
export type Durations = Partial<Record<RunStatus, number>>;

export interface Availability extends Span {
  period: (typeof PERIODS)[number]["name"];
  durations: Durations;
  /** Of the time with a known status, the share with no fault. Null if there is no such time. */
  faultFreeShare: number | null;
  /** Of equal length, oldest first. */
  slots: Durations[];
}

/** What a mirror's or a Link's page shows of its past. */
export interface TrackRecord {
  periods: Availability[];
  /** The latest few. */
  incidents: IncidentSummary[];
  history: HistoryState;
}

/** One status for each time that any of them covers, in order. */
function flattened(spans: StatusSpan[]): StatusSpan[] {
  const edges = spans
    .flatMap(({ from, until, status }) => [
      { at: from, status, step: 1 },
      { at: until, status, step: -1 },
    ])
    .sort((a, b) => a.at - b.at);
  const open: Durations = {};
  return edges.flatMap(({ at, status, step }, index) => {
    open[status] = (open[status] ?? 0) + step;
    const [until = at, shown] = [edges[index + 1]?.at, PRECEDENCE.find((one) => open[one])];
    return shown && until > at ? { from: at, until, status: shown } : [];
  });
}

function faultFreeShareOf({ working = 0, untested = 0, degraded = 0, failing = 0 }: Durations): number | null {
  const known = working + untested + degraded + failing;
  return known > 0 ? (working + untested) / known : null;
}

export function watchedMs(durations: Durations): number {
  return sumOf(Object.values(durations), (ms) => ms);
}

export function availabilityOf(spans: StatusSpan[], now: number): Availability[] {
  const flat = flattened(spans);
  return PERIODS.map(({ name, ms, slots: count }) => {
    const [from, slotMs] = [now - ms, ms / count];
    const durations: Durations = {};
    const slots = Array.from({ length: count }, (): Durations => ({}));
    for (const span of flat) {
      for (let index = Math.max(0, Math.floor((span.from - from) / slotMs)); ; index++) {
        const [slot, start] = [slots[index], from + index * slotMs];
        const length = Math.min(span.until, start + slotMs) - Math.max(span.from, start);
        if (!slot || length <= 0) break;
        for (const sums of [slot, durations]) sums[span.status] = (sums[span.status] ?? 0) + length;
      }
    }
    return { period: name, from, until: now, durations, faultFreeShare: faultFreeShareOf(durations), slots };
  });
}
