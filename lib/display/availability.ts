import { watchedMs, type Availability, type Durations } from "../incidents/availability";
import { STATUSES } from "../model/vocabulary";
import { duration } from "../text";

/** The newest seconds are not stored yet, which is no gap. */
const SHORTEST_GAP_MS = 30_000;

/** Rounded down, so that no fault hides in 100%. */
export function faultFreeText({ faultFreeShare: share }: Availability): string {
  return share === null ? "Not known" : `${Math.floor(share * 10_000) / 100}%`;
}

export function gapMs(durations: Durations, wholeMs: number): number {
  const gap = wholeMs - watchedMs(durations);
  return gap >= SHORTEST_GAP_MS ? gap : 0;
}

export function durationsText(durations: Durations, wholeMs: number): string {
  const parts: [word: string, ms: number | undefined][] = [
    ...STATUSES.map((status): [string, number | undefined] => [status, durations[status]]),
    ["deleted", durations.absent],
    ["not watched", gapMs(durations, wholeMs)],
  ];
  return parts.flatMap(([word, ms]) => (ms ? `${word} ${duration(Math.max(1000, ms))}` : [])).join(" · ");
}
