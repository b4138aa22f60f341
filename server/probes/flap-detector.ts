import { hasFailed, type Observation, type ProbeOutcome } from "@/lib/model/probe";

/** Probes in a round that looks closely. Eight miss a target that drops 30% of its connections one time in 17. */
const SAMPLE = 8;
/** Probes that are sent after a sample with mixed results, to tell a steady loss from a change in its midst. */
const SECOND_SAMPLE = 16;
/** One lost connection, or one outage that has ended, is not flapping. */
const FLAPS_AT = 3;
/** How long a few failures are remembered, and how long a flapping target must be clean. */
const FORGET_AFTER_MS = 25_000;
const STEADY_AFTER_MS = 60_000;
/** A flapping target can fail a whole round by chance. */
const DOWN_AFTER_ROUNDS = 3;

export type Sampling =
  /** One probe a round: it goes to an application, or its result counts for little. */
  | "once"
  /** More whenever an attempt has failed lately, or an outage ends. */
  | "on-doubt"
  /** As `on-doubt`, and in the first round, which is all that a single run has. */
  | "at-first"
  | "always";

interface Tally {
  at: number;
  attempts: number;
  failed: number;
}

function isMixed(seen: Observation[]): boolean {
  return seen.some((one) => !hasFailed(one)) && seen.some((one) => hasFailed(one) || one.retried);
}

/** A sample's probes run at once, so an outage that begins or ends among them looks like a loss of many. */
function confirmed(sample: Observation[], later: Observation[]): Observation[] {
  const lost = sample.find((one) => hasFailed(one) || one.retried);
  const [next] = later;
  if (!next || !lost || isMixed(later)) return [...sample, ...later];
  if (hasFailed(next)) return later;
  // All that the sample lost counts as one attempt.
  return [lost.retried ? lost : { ...next, retried: true, firstOutcome: lost.outcome }, ...later];
}

class Track {
  /** Since the first failure that is remembered. */
  tallies: Tally[] = [];
  isNew = true;
  isFlapping = false;
  /** Some attempts failed and others passed within one round. */
  isInDoubt = false;
  /** Rounds in a row in which nothing passed. */
  failedRounds = 0;
  lastFailure: { at: number; outcome: ProbeOutcome } | undefined;

  get isDown(): boolean {
    return this.failedRounds >= (this.isFlapping ? DOWN_AFTER_ROUNDS : 1);
  }

  wantsSample(first: Observation, sampling: Sampling): boolean {
    if (sampling === "once" || (this.isDown && hasFailed(first))) return false;
    if (sampling === "always" || this.isFlapping) return true;
    // Waiting for more time-outs would hold back the news of an outage.
    if (hasFailed(first)) return this.isInDoubt || first.outcome !== "timed-out";
    return !!first.retried || this.isInDoubt || this.isDown || (this.isNew && sampling === "at-first");
  }

  record(seen: Observation[], at: number): void {
    const failures = seen.filter(hasFailed);
    const retried = seen.filter((one) => one.retried);
    const failed = 2 * failures.length + retried.length;
    const isOutage = failures.length === seen.length;
    this.isNew = false;
    this.failedRounds = isOutage ? this.failedRounds + 1 : 0;
    if (failed > 0) this.lastFailure = { at, outcome: failures[0]?.outcome ?? retried[0]?.firstOutcome ?? "reset" };
    if (at - (this.lastFailure?.at ?? -Infinity) >= (this.isFlapping ? STEADY_AFTER_MS : FORGET_AFTER_MS)) {
      Object.assign(this, { tallies: [], isFlapping: false, isInDoubt: false });
      return;
    }
    // An outage counts as one failure, however long it lasts.
    if (!this.isDown) this.tallies.push({ at, attempts: seen.length + failures.length + retried.length, failed });
    else if (this.failedRounds === 1) this.tallies.push({ at, attempts: 1, failed: 1 });
    const since = (this.tallies.findLast((one) => one.failed > 0)?.at ?? at) - STEADY_AFTER_MS;
    this.tallies = this.tallies.filter((one) => one.at > since);
    this.isInDoubt ||= failed > 0 && !isOutage;
    this.isFlapping ||= !isOutage && this.count("failed") >= FLAPS_AT;
  }

  /** Up to the last failure, so that the share does not dwindle while the target proves itself. */
  count(what: "attempts" | "failed"): number {
    const last = this.tallies.findLastIndex(({ failed }) => failed > 0);
    return this.tallies.slice(0, last + 1).reduce((sum, tally) => sum + tally[what], 0);
  }
}

/** Tells a target that loses some connections from one that works and one that is down, and holds to that answer. */
export class FlapDetector {
  private readonly tracks = new Map<string, Track>();

  constructor(private readonly now: () => number = () => performance.now()) {}

  /** Runs a probe, more than once if need be. The result of a flapping target is inconclusive, and has its share. */
  async measure(key: string, probe: () => Promise<Observation>, sampling: Sampling): Promise<Observation> {
    const first = await probe();
    if (first.outcome === "inconclusive") return first;
    const track = this.tracks.get(key) ?? new Track();
    this.tracks.set(key, track);
    const sample = async (length: number): Promise<Observation[]> =>
      (await Promise.all(Array.from({ length }, probe))).filter(({ outcome }) => outcome !== "inconclusive");
    let seen = [first, ...(track.wantsSample(first, sampling) ? await sample(SAMPLE - 1) : [])];
    if (!track.isFlapping && seen.length > 1 && isMixed(seen)) seen = confirmed(seen, await sample(SECOND_SAMPLE));
    track.record(seen, this.now());
    const passed = seen.find((one) => !hasFailed(one));
    if (track.isDown || !track.isFlapping || !track.lastFailure) return passed ?? seen[0] ?? first;
    const [failed, attempts, { outcome }] = [track.count("failed"), track.count("attempts"), track.lastFailure];
    return {
      outcome: "inconclusive",
      detail: `flapping: ${failed} of ${attempts} attempts failed (${outcome})`,
      latencyMs: passed?.latencyMs,
      flapping: { failed, attempts, outcome },
    };
  }

  keepOnly(keys: Set<string>): void {
    for (const key of this.tracks.keys()) if (!keys.has(key)) this.tracks.delete(key);
  }
}
