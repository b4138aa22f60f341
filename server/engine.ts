import { present } from "@/lib/collections";
import type { Steps } from "@/lib/steps";
import { diagnosing } from "@/lib/verdict/diagnose";
import type { Belief, Rejection } from "@/lib/model/metrics";
import type { Snapshot } from "@/lib/model/snapshot";
import type { Report } from "@/lib/model/report";
import type { Moment } from "@/lib/views/view";
import { ClockWatch } from "./clock-watch";
import { History } from "./history/history";
import type { Archive } from "./incidents/archive";
import { errorMessage } from "./input-error";
import { Moments } from "./moments";
import { readBeliefs } from "./observers/beliefs";
import { Poller } from "./observers/poller";
import { readRejections } from "./observers/rejections";
import { ProbeRateLimit } from "./probes/rate-limit";
import { ProbeScheduler, type ProbeOptions } from "./probes/scheduler";
import { Slicer } from "./slicer";
import type { Source } from "./source";
import { TrafficReader, type TrafficOptions } from "./traffic/traffic-reader";

const PROBE_TICK_MS = 500;
const CLOCK_TICK_MS = 1000;
const RECORD_INTERVAL_MS = 1000;
/** With nobody watching, diagnosing for the history takes at most one part in this many of the time. */
const RECORD_TIME_SHARE = 10;
const LONGEST_RECORD_PAUSE_MS = 30_000;
const METRICS_INTERVAL_MS = 5000;
const LOG_INTERVAL_MS = 15_000;

export type EngineOptions = ProbeOptions & TrafficOptions;

/** Joins a source, its probes, its real traffic and Linkerd's metrics into the current report. A process has one. */
export class Engine {
  readonly history = new History();
  readonly slicer = new Slicer();
  readonly probeRateLimit = new ProbeRateLimit();
  readonly probes: ProbeScheduler | undefined;
  readonly traffic: TrafficReader | undefined;
  private readonly beliefs: Poller<Belief> | undefined;
  private readonly rejections: Poller<Rejection> | undefined;
  private readonly sourceRevisions = new WeakMap<Snapshot, number>();
  private readonly clock = new ClockWatch();
  private readonly clockTimer: NodeJS.Timeout | undefined;
  private clockJumps = 0;
  private plannedRevision = -1;
  private timer: NodeJS.Timeout | undefined;
  private recordTimer: NodeJS.Timeout | undefined;
  private isRecording = false;
  private hasProbed = false;
  private readonly moments = new Moments(
    {
      revision: () =>
        [this.source, this.probes, this.beliefs, this.rejections, this.traffic].reduce(
          (sum, part) => sum + (part?.revision ?? 0),
          0,
        ),
      make: () => this.diagnosing(),
      failed: (error) => this.warnOfBug("Diagnosing", error),
    },
    this.slicer,
  );

  constructor(
    private readonly source: Source,
    options: EngineOptions,
    private readonly warn: (message: string) => void,
    /** Only for a dashboard of live clusters. */
    readonly archive?: Archive,
  ) {
    if (!source.isLive) return;
    this.clockTimer = setInterval(() => this.followClock(), CLOCK_TICK_MS).unref();
    if (options.traffic !== "off") this.traffic = new TrafficReader(source, options, warn);
    if (options.probes === "off") return;
    this.probes = new ProbeScheduler(source, options);
    this.beliefs = new Poller(METRICS_INTERVAL_MS, () => readBeliefs(source));
    this.rejections = new Poller(LOG_INTERVAL_MS, () => readRejections(source));
  }

  get isLive(): boolean {
    return this.source.isLive;
  }

  snapshot(): Snapshot {
    if (!this.isLive) return this.source.snapshot();
    // The first request after a sleep can come before any timer.
    this.followClock();
    return {
      ...this.source.snapshot(),
      probes: this.probes?.results ?? [],
      beliefs: this.beliefs?.value ?? [],
      rejections: this.rejections?.value ?? [],
      ...this.traffic?.readings,
    };
  }

  report(): Report {
    return this.moment().report;
  }

  /** For a caller that has just changed something, and is itself rate-limited. */
  freshReport(): Report {
    return this.moments.fresh().report;
  }

  moment(): Moment {
    return this.moments.current();
  }

  /** Calls the listener with each new moment, until the function that it gives is called. */
  onMoment(listener: (moment: Moment) => void): () => void {
    return this.moments.listen(listener);
  }

  /** Reads and probes everything once. */
  async once(): Promise<Snapshot> {
    await this.source.settled();
    await Promise.all([this.probe(), this.traffic?.once()]);
    return this.snapshot();
  }

  keepProbing(): void {
    const failed = (error: unknown): void => this.warnOfBug("Probing", error);
    const tick = (): Promise<unknown> => Promise.all([this.probe(), this.traffic?.runDue(this.moments.last)]);
    if (this.isLive) this.timer = setInterval(() => void tick().catch(failed), PROBE_TICK_MS);
  }

  /** Call once the clusters have been read, so that their loading is not taken for changes. */
  keepRecording(): void {
    if (!this.isLive) return;
    const isFirst = !this.isRecording;
    if (isFirst) this.planProbes();
    this.isRecording = true;
    try {
      // The cached moment was never recorded. A new one gives the first fault a state to be compared with.
      if (isFirst) this.moments.fresh();
      else this.moments.renew();
    } catch (error) {
      this.warnOfBug("Recording", error);
    }
    const pause = Math.max(RECORD_INTERVAL_MS, this.moments.workMs * RECORD_TIME_SHARE);
    this.recordTimer = setTimeout(() => this.keepRecording(), Math.min(pause, LONGEST_RECORD_PAUSE_MS)).unref();
  }

  stop(): void {
    clearTimeout(this.recordTimer);
    clearInterval(this.timer);
    clearInterval(this.clockTimer);
    this.moments.stop();
    this.moments.abandon();
    this.traffic?.stop();
    this.source.stop();
  }

  private followClock(): void {
    const jump = this.clock.check();
    if (!jump) return;
    this.clockJumps++;
    for (const part of [this.probes, this.beliefs, this.rejections, this.traffic]) part?.clockJumped(jump);
    this.history.moveBack(jump.backMs);
    if (jump.asleepSince) this.source.loseWatches?.(jump.asleepSince);
  }

  private *diagnosing(): Steps<Moment> {
    const snapshot = this.snapshot();
    const { clockJumps } = this;
    this.sourceRevisions.set(snapshot, this.source.revision);
    const moment = { snapshot, report: yield* diagnosing(snapshot), isLive: this.isLive, isPast: false };
    yield;
    if (this.isLive) this.followClock();
    // A snapshot from before a sleep is not the present, and one from a clock that was ahead would stop the history.
    if (this.clockJumps !== clockJumps) return yield* this.diagnosing();
    // Whatever a viewer is shown is in the history too.
    if (this.isRecording) this.record(moment);
    return moment;
  }

  private record(moment: Moment): void {
    this.history.record(moment);
    // The first probes can refute an error that was predicted, which would make an incident of every start.
    this.hasProbed ||= !this.probes || this.probes.hasResults;
    try {
      if (this.hasProbed) this.archive?.recorder.record(moment, this.history, this.slicer);
    } catch (error) {
      this.warnOfBug("Recording incidents", error);
    }
  }

  private warnOfBug(activity: string, error: unknown): void {
    this.warn(`${activity} failed, which is a bug in mirrorpath: ${errorMessage(error)}`);
  }

  /** While anyone watches, from what they were last shown: its paths have been traced already. */
  private planProbes(): void {
    const shown = this.moments.lastAnnounced?.snapshot;
    const revision = (shown && this.sourceRevisions.get(shown)) ?? this.source.revision;
    if (revision <= this.plannedRevision) return;
    this.plannedRevision = revision;
    this.probes?.plan(shown ?? this.source.snapshot());
  }

  private async probe(): Promise<void> {
    this.planProbes();
    const pollers = [this.beliefs, this.rejections].filter(present);
    await Promise.all([this.probes?.runDue(), ...pollers.map((poller) => poller.runIfDue())]);
  }
}
