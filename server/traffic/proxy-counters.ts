// One proxy's counters from sample to sample, and how far they rose.
import { concatenated, sumOf } from "@/lib/collections";
import { proxyCountsOf } from "@/lib/ingest/proxy-counts";
import { countsAtZero, isGauge, subjectOf, type Series } from "@/lib/ingest/proxy-series";
import type { CounterFilter, ProxyReading } from "@/lib/model/traffic";
import { parseLabels, readExposition } from "./exposition";

/** A window is as short as it can be, so that a change shows soon, and grows for a caller with few calls. */
const ENOUGH_CALLS = 20;
const LONGEST_WINDOW_S = 60;
/** A gateway or exported pod must still have the calls that a slow caller is judged by. */
const SERVING_WINDOW_S = 30;
const CALL_FAMILIES = /^response_total$|_request_statuses_total$|_route_open_total$/;

export interface Sample {
  /** The series about mirrors, by their text. */
  series: Map<string, Series>;
  /** Hashes of the others' texts. Such a series may come to be wanted, and has not just begun. */
  skipped: Set<number>;
  startedAt: number | undefined;
  /** By the steady clock. */
  takenAt: number;
}

interface Interval {
  seconds: number;
  rises: Series[];
}

export type Window = Pick<ProxyReading, "seconds" | "idleSeconds" | "sent" | "served" | "otherErrors">;

function hashOf(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** A piece of a string keeps the whole of it in memory. */
function copyOf(text: string): string {
  return Buffer.from(text, "latin1").toString("latin1");
}

function hasRisen({ rises }: Interval): boolean {
  return rises.some(({ family }) => !countsAtZero(family));
}

export class ProxyCounters {
  private last: Sample | undefined;
  /** Newest first. */
  private intervals: Interval[] = [];

  /** The Services that it has called since it started, or in the last ten minutes. */
  services(filter: CounterFilter): string[] {
    const subjects = [...(this.last?.series.values() ?? [])].map((series) => subjectOf(series, filter));
    return subjects.flatMap((subject) => (subject?.direction === "outbound" ? subject.service : []));
  }

  /** Reads a sample, and keeps it only if it arrives whole. */
  async add(chunks: AsyncIterable<Buffer>, filter: CounterFilter, now: () => number): Promise<void> {
    const [series, skipped] = [new Map<string, Series>(), new Set<number>()];
    let takenAt: number | undefined;
    const startedAt = await readExposition(chunks, ({ family, labelText, value }) => {
      takenAt ??= now();
      const key = `${family} ${labelText}`;
      const known = this.last?.series.get(key);
      if (!subjectOf({ family, labels: known?.labels ?? parseLabels(labelText) }, filter)) skipped.add(hashOf(key));
      else series.set(copyOf(key), { family: known?.family ?? (copyOf(family) as typeof family), labels: known?.labels ?? parseLabels(copyOf(labelText)), value });
    });
    this.advance({ series, skipped, startedAt, takenAt: takenAt ?? now() });
  }

  /** Undefined until there are two samples of one run of the proxy. */
  window(filter: CounterFilter): Window | undefined {
    if (this.intervals.length === 0) return undefined;
    const shortest = filter.inbound ? SERVING_WINDOW_S : 0;
    const taken: Interval[] = [];
    let [seconds, calls] = [0, 0];
    for (const interval of this.intervals) {
      taken.push(interval);
      seconds += interval.seconds;
      const counted = interval.rises.filter(({ family }) => CALL_FAMILIES.test(family));
      // Most calls are in two of these families.
      calls += sumOf(counted, ({ value }) => value) / 2;
      if (calls >= ENOUGH_CALLS && (seconds >= shortest || this.callsMirrors(interval, filter))) break;
    }
    const idle = taken.slice(0, Math.max(0, taken.findIndex(hasRisen)));
    const rises = concatenated(taken.map((one, index) => (index === 0 ? one.rises : one.rises.filter(({ family }) => !isGauge(family)))));
    const tenths = (exact: number): number => Math.round(exact * 10) / 10;
    return {
      seconds: tenths(seconds),
      idleSeconds: tenths(sumOf(idle, (one) => one.seconds)) || undefined,
      ...proxyCountsOf(rises, filter),
    };
  }

  private callsMirrors({ rises }: Interval, filter: CounterFilter): boolean {
    return rises.some((series) => {
      const subject = subjectOf(series, filter);
      return subject?.direction === "outbound" && filter.mirrors.has(subject.service);
    });
  }

  private advance(sample: Sample): void {
    const { last } = this;
    this.last = sample;
    const seconds = last ? (sample.takenAt - last.takenAt) / 1000 : 0;
    const hasRestarted = Math.abs((sample.startedAt ?? 0) - (last?.startedAt ?? 0)) > 1;
    // After a long pause, the rise would be mostly of the past.
    if (!last || hasRestarted || seconds > 2 * LONGEST_WINDOW_S) {
      this.intervals = [];
      return;
    }
    const rises = [...sample.series].flatMap(([key, series]): Series[] => {
      const before = last.series.get(key)?.value;
      if (before === undefined && last.skipped.has(hashOf(key))) return [];
      // A gauge that was above zero at either end was so for a while.
      if (isGauge(series.family)) return [{ ...series, value: Math.max(series.value, before ?? 0) }];
      // An idle series is dropped, and starts again from zero.
      const value = before === undefined || series.value < before ? series.value : series.value - before;
      return value > 0 || countsAtZero(series.family) ? [{ ...series, value }] : [];
    });
    let age = 0;
    this.intervals = [{ seconds, rises }, ...this.intervals].filter(
      (interval, index) => (age += interval.seconds) <= LONGEST_WINDOW_S || index === 0,
    );
  }
}
