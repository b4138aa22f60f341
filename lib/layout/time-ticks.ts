import type { Span } from "../history/timeline";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 14, 28, 365].map((count) => count * DAY),
].sort((a, b) => a - b);

export interface Ticks {
  times: number[];
  /** The smallest unit that tells them apart. */
  unit: "second" | "minute" | "day";
}

/** At most so many round times, in a zone that is `offsetMs` ahead of UTC. */
export function timeTicks({ from, until }: Span, most: number, offsetMs: number): Ticks {
  const step = STEPS.find((one) => (until - from) / one < most) ?? Infinity;
  const times = [];
  for (let time = Math.ceil((from + offsetMs) / step) * step - offsetMs; time <= until; time += step) times.push(time);
  return { times, unit: step < MINUTE ? "second" : step < DAY ? "minute" : "day" };
}
