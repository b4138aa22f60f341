// One proxy's counters from sample to sample, and how far they rose.
import { groupBy, sumOf } from "@/lib/collections";
import { troubledCalls } from "@/lib/evidence/traffic/outcomes";
import { proxyCountsOf } from "@/lib/ingest/proxy-counts";
import { countsAtZero, isGauge, subjectOf, type Labels, type Series } from "@/lib/ingest/proxy-series";
import { memoizeByText } from "@/lib/memo";
import { FEWEST_CALLS, type CounterFilter, type ProxyReading, type Sent } from "@/lib/model/traffic";
import { parseLabels, readExposition } from "./exposition";

/** A window is as short as it can be, so that a change shows soon, and grows for a caller with few calls. */
const ENOUGH_CALLS = 20;
/** Where a small share of the calls keeps failing, one interval can be clean by chance. */
const INTERVALS_FOR_RARE_FAILURES = 3;
const LONGEST_WINDOW_S = 60;
/** A gateway or exported pod must still have the calls that a slow caller is judged by. */
const SERVING_WINDOW_S = 30;
const MOST_SHARED_TEXTS = 20_000;
const CALL_FAMILIES = /^(request|response|route_response|tcp_open)_total$|_statuses_total$/;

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
  /** The calls that may have failed on the path, by Service. */
  troubled: Map<string, number>;
}

interface Tally {
  calls: number;
  troubled: number;
}

export type Window = Pick<ProxyReading, "seconds" | "sent" | "served" | "otherErrors">;

function hashOf(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** A piece of a string keeps the whole of it in memory. */
function copyOf<Text extends string>(text: Text): Text {
  return Buffer.from(text, "latin1").toString("latin1") as Text;
}

const firstOfText = memoizeByText(MOST_SHARED_TEXTS, (text) => text);

/** A fleet's series repeat the same few names and addresses, which are then held once. */
function shared<Text extends string>(text: Text): Text {
  return firstOfText(copyOf(text)) as Text;
}

function sharedLabels(labels: Labels): Labels {
  return Object.fromEntries(Object.entries(labels).map(([name, value = ""]) => [name, shared(value)]));
}

/** Several families count the same call. */
function callsAmong(rises: Series[]): number {
  const counted = groupBy(
    rises.filter(({ family }) => CALL_FAMILIES.test(family)),
    ({ family }) => family,
  );
  return Math.max(0, ...[...counted.values()].map((same) => sumOf(same, ({ value }) => value)));
}

function troubledAmong(rises: Series[], filter: CounterFilter): Map<string, number> {
  const byService = groupBy(proxyCountsOf(rises, filter).sent, ({ service }) => service);
  return new Map([...byService].map(([service, sent]) => [service, sumOf(sent, troubledCalls)]));
}

/** How many intervals, newest first, it takes to judge the calls to one Service. */
function windowLength(tallies: Tally[]): number {
  const rarelyFailing = tallies.filter(({ calls, troubled }) => troubled > 0 && troubled < calls / 2);
  const shortest = rarelyFailing.length >= INTERVALS_FOR_RARE_FAILURES ? INTERVALS_FOR_RARE_FAILURES : 1;
  let [calls, troubled] = [0, 0];
  for (const [age, tally] of tallies.entries()) {
    calls += tally.calls;
    troubled += tally.troubled;
    const isDecided = troubled === 0 ? age + 1 >= shortest : troubled >= FEWEST_CALLS;
    if (calls >= ENOUGH_CALLS && isDecided) return age + 1;
  }
  return tallies.length;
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
      const labels = known?.labels ?? parseLabels(labelText);
      if (subjectOf({ family, labels }, filter))
        series.set(copyOf(key), { ...(known ?? { family: shared(family), labels: sharedLabels(labels) }), value });
      else skipped.add(hashOf(key));
    });
    this.advance({ series, skipped, startedAt, takenAt: takenAt ?? now() }, filter);
  }

  /** Undefined until there are two samples of one run of the proxy. The calls to each Service have a window of their own. */
  window(filter: CounterFilter): Window | undefined {
    const { intervals } = this;
    if (intervals.length === 0) return undefined;
    const calledService = (series: Series): string | undefined => {
      const subject = subjectOf(series, filter);
      return subject?.direction === "outbound" && !filter.exports?.has(subject.service) ? subject.service : undefined;
    };
    // A gauge's past says nothing.
    const aged = intervals.flatMap(({ rises }, age) =>
      rises.filter(({ family }) => age === 0 || !isGauge(family)).map((series) => ({ series, age })),
    );
    const secondsIn = (count: number): number =>
      Math.round(sumOf(intervals.slice(0, count), (one) => one.seconds) * 10) / 10;
    const serving = intervals.findIndex((_, age) => secondsIn(age + 1) >= SERVING_WINDOW_S) + 1 || intervals.length;
    const usual = filter.inbound ? serving : 1;
    const byService = groupBy(aged, ({ series }) => calledService(series));
    const lengths = new Map<string | undefined, number>(
      [...byService].map(([service, own]) => {
        if (service === undefined) return [service, usual];
        const tallies = intervals.map(({ troubled }, age) => ({
          calls: callsAmong(own.filter((one) => one.age === age).map(({ series }) => series)),
          troubled: troubled.get(service) ?? 0,
        }));
        return [service, windowLength(tallies)];
      }),
    );
    const rises = [...byService].flatMap(([service, own]) =>
      own.filter(({ age }) => age < (lengths.get(service) ?? 0)),
    );
    const counts = proxyCountsOf(
      rises.map(({ series }) => series),
      filter,
    );
    const sent = counts.sent.map((one): Sent => {
      const length = lengths.get(one.service) ?? usual;
      const lastCall = byService.get(one.service)?.find(({ series }) => CALL_FAMILIES.test(series.family));
      const idleSeconds = secondsIn(lastCall?.age ?? 0) || undefined;
      return { ...one, seconds: length === usual ? undefined : secondsIn(length), idleSeconds };
    });
    return { seconds: secondsIn(usual), ...counts, sent };
  }

  private advance(sample: Sample, filter: CounterFilter): void {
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
    this.intervals = [{ seconds, rises, troubled: troubledAmong(rises, filter) }, ...this.intervals].filter(
      (interval, index) => (age += interval.seconds) <= LONGEST_WINDOW_S || index === 0,
    );
  }
}
