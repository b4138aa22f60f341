import { setTimeout as sleep } from "node:timers/promises";
import pLimit, { type LimitFunction } from "p-limit";
import { groupBy } from "@/lib/collections";
import { hasFailed, probeKey, type Observation, type ProbeResult } from "@/lib/model/probe";
import type { Snapshot } from "@/lib/model/snapshot";
import { planProbes, type AskedRequest, type PlannedProbe } from "@/lib/evidence/plan";
import type { LinkReport } from "@/lib/model/report";
import { movedBack, type ClockJump } from "../clock-watch";
import { errorMessage } from "../input-error";
import { Pace } from "../pace";
import type { Source } from "../source";
import { FlapDetector, type Sampling } from "./flap-detector";
import { thisMachine } from "./origin";
import { notDialled } from "./probe";
import { vantagesIn, type Vantage, type VantageOptions } from "./vantage";

/** From the start of one round to the start of the next. docs/architecture.md adds up how soon a fault shows. */
const INTERVAL_MS = 5000;
const JITTER = 0.1;
/** From outside a result blames nothing, so it is not worth as many connections. */
const OUTSIDE_INTERVAL_MS = 30_000;
/** A gateway counts each handshake as a TCP error, so while all is well the probes that only locate a fault rest. */
const REST_MS = 30_000;
/** They wake when the others have not passed by then, so that a time-out is not waited for twice. */
const WAKE_AFTER_MS = 1000;
/** For each place that probes run in. A probe of a black hole holds its place for 6 s, and 20 Links must not queue. */
const MOST_AT_ONCE = 256;
const MOST_REQUESTS_AT_ONCE = 16;
/** Planning traces every mirror, so under churn it takes at most one part in this many of the time. */
const PLAN_TIME_SHARE = 30;
const LONGEST_PLAN_PAUSE_MS = 3000;

export interface ProbeOptions extends VantageOptions {
  asked?: AskedRequest;
}

interface Task {
  /** Changes with anything that the result was judged by. */
  key: string;
  planned: PlannedProbe;
  vantage: Vantage;
}

/** A Link's probes. Their results are compared to find an edge, so they are run and published together. */
interface Round {
  tasks: Task[];
  results: Map<string, ProbeResult>;
  /** By `performance.now()`, as are all times here but a result's own. */
  dueAt: number;
  /** When its resting probes last ran. */
  wholeAt: number;
  /** The last run had no failure, and was quick. */
  wasWell?: boolean;
  running?: Promise<void>;
}

function mayRest({ planned, key }: Task, { wasWell, wholeAt, results }: Round): boolean {
  const isLately = performance.now() - wholeAt < REST_MS;
  return !!wasWell && isLately && planned.onlyLocates && results.get(key)?.outcome === "passed";
}

/** Whether a Link's own addresses lose connections, so that the other probes must look closely to say where. */
function isFlapping(tasks: Task[], results: Round["results"]): boolean {
  return tasks.some(({ key, planned }) => !planned.onlyLocates && results.get(key)?.flapping);
}

function samplingOf({ planned: { target, onlyLocates }, vantage }: Task, isLocating: boolean): Sampling {
  if (!vantage.origin.inside || !["handshake", "http", "tls"].includes(target.type)) return "once";
  if (onlyLocates) return isLocating && target.type !== "tls" ? "always" : "once";
  return target.type === "handshake" ? "at-first" : "on-doubt";
}

function findingsOf(results: Round["results"]): string {
  return [...results]
    .map(([key, result]) => key + JSON.stringify({ ...result, at: 0, latencyMs: 0 }))
    .sort()
    .join();
}

/** Keeps one current result for each distinct endpoint. */
export class ProbeScheduler {
  /** Goes up when a round finds something new. Mere times and latencies can wait for the next report. */
  revision = 0;
  private rounds = new Map<string, Round>();
  private unplanned: Snapshot | undefined;
  private readonly planning = new Pace(PLAN_TIME_SHARE, LONGEST_PLAN_PAUSE_MS);
  private readonly flapDetector = new FlapDetector();
  /** By origin, so that a prober which hangs takes no other's places. */
  private readonly probeLimits = new Map<string, LimitFunction>();
  private readonly requestLimits = new Map<string, LimitFunction>();

  constructor(
    private readonly source: Source,
    private readonly options: ProbeOptions,
  ) {}

  get results(): ProbeResult[] {
    return [...this.rounds.values()].flatMap(({ tasks, results }) =>
      tasks.flatMap(({ key }) => results.get(key) ?? []),
    );
  }

  /** Whether every round that is planned has run. */
  get hasResults(): boolean {
    return [...this.rounds.values()].every(({ results }) => results.size > 0);
  }

  /** Takes the targets from a snapshot, now or with a later `runDue`. A round with a new target is due at once. */
  plan(snapshot: Snapshot): void {
    this.unplanned = snapshot;
    this.planIfRested();
  }

  async runDue(): Promise<void> {
    this.planIfRested();
    const isDue = ({ dueAt, tasks, results }: Round): boolean =>
      dueAt <= performance.now() || tasks.some(({ key }) => !results.has(key));
    await Promise.all(
      [...this.rounds.values()].filter((round) => !round.running && isDue(round)).map((round) => this.run(round)),
    );
  }

  /** The rounds that hold these Links' probes, which Links with one endpoint share. Never a request to an application. */
  roundsOf(links: readonly Pick<LinkReport, "id" | "probes">[]): string[] {
    const keys = new Set(links.flatMap(({ probes }) => probes.map(({ target }) => probeKey(target))));
    const isTheirs = ({ planned: { round, target } }: Task): boolean =>
      target.type !== "request" && (keys.has(probeKey(target)) || links.some(({ id }) => id === round));
    return [...this.rounds].filter(([, { tasks }]) => tasks.some(isTheirs)).map(([id]) => id);
  }

  /** Runs these rounds whole, resting probes too. One that is under way began before the asking, so it is run again. */
  async runNow(ids: string[]): Promise<void> {
    const rounds = ids.flatMap((id) => this.rounds.get(id) ?? []);
    await Promise.all(
      rounds.map(async (round) => {
        while (round.running) await round.running;
        await this.run(round, []);
      }),
    );
  }

  /** Keeps the results' ages when the wall clock is set back, and probes again at once after any jump. */
  clockJumped({ backMs }: ClockJump): void {
    for (const round of this.rounds.values()) {
      round.results = new Map([...round.results].map(([key, result]) => [key, movedBack(result, backMs)]));
      Object.assign(round, { dueAt: 0, wasWell: false });
    }
    this.revision++;
  }

  private planIfRested(): void {
    const snapshot = this.unplanned;
    if (!snapshot || performance.now() < this.planning.restsUntil) return;
    this.unplanned = undefined;
    this.planning.run(() => this.planFrom(snapshot));
  }

  private planFrom(snapshot: Snapshot): void {
    const { probes, caller } = planProbes(snapshot, this.options.asked);
    // Until its pods are read, it is not known whether this process or a prober is inside a cluster.
    const known = snapshot.clusters.filter(({ reads }) => reads.Pod?.state !== "loading");
    const machine = thisMachine();
    const vantages = new Map(
      known.map((cluster) => [
        cluster.name,
        vantagesIn(cluster, cluster.name === caller, machine, this.source, this.options),
      ]),
    );
    const tasks = probes.flatMap((planned): Task[] => {
      const vantage = vantages.get(planned.target.cluster)?.(planned);
      return vantage
        ? [{ key: JSON.stringify([probeKey(planned.target), planned.roots, vantage.origin]), planned, vantage }]
        : [];
    });
    this.rounds = new Map(
      [...groupBy(tasks, ({ planned }) => planned.round)].map(([id, own]) => {
        const round = this.rounds.get(id) ?? { tasks: [], results: new Map(), dueAt: 0, wholeAt: 0 };
        round.tasks = own;
        return [id, round];
      }),
    );
    this.flapDetector.keepOnly(new Set(tasks.map(({ key }) => key)));
    const origins = new Set(tasks.map(({ vantage }) => vantage.origin.label));
    for (const origin of this.probeLimits.keys()) if (!origins.has(origin)) this.probeLimits.delete(origin);
  }

  private run(round: Round, resting = round.tasks.filter((task) => mayRest(task, round))): Promise<void> {
    return (round.running = this.measure(round, resting));
  }

  private async measure(round: Round, resting: Task[]): Promise<void> {
    const { tasks, results } = round;
    const startedAt = performance.now();
    try {
      const running = this.runTasks(
        tasks.filter((task) => !resting.includes(task)),
        round,
      );
      const isWell = running.then((fresh) => !fresh.some(([, result]) => hasFailed(result) || result.flapping));
      const rests = await Promise.race([isWell, sleep(WAKE_AFTER_MS, false, { ref: false })]);
      const others = rests
        ? [...results].filter(([key]) => resting.some((task) => task.key === key))
        : await this.runTasks(resting, round);
      const fresh = new Map([...(await running), ...others]);
      const hasStartedFlapping = isFlapping(tasks, fresh) && !isFlapping(tasks, results);
      const locating = hasStartedFlapping ? tasks.filter(({ planned }) => planned.onlyLocates) : [];
      round.results = new Map([...fresh, ...(await this.runTasks(locating, { tasks, results: fresh }))]);
      if (!rests || resting.length === 0) round.wholeAt = startedAt;
      round.wasWell = rests;
      if (findingsOf(round.results) !== findingsOf(results)) this.revision++;
    } finally {
      const isOutside = [...round.results.values()].some(
        ({ origin, outcome }) => !origin.inside && outcome !== "inconclusive",
      );
      round.running = undefined;
      round.dueAt =
        startedAt + (isOutside ? OUTSIDE_INTERVAL_MS : INTERVAL_MS) * (1 + JITTER * (2 * Math.random() - 1));
    }
  }

  private limitOf({ planned, vantage: { origin } }: Task): LimitFunction {
    const isRequest = planned.target.type === "request";
    const limits = isRequest ? this.requestLimits : this.probeLimits;
    const limit = limits.get(origin.label) ?? pLimit(isRequest ? MOST_REQUESTS_AT_ONCE : MOST_AT_ONCE);
    limits.set(origin.label, limit);
    return limit;
  }

  private runTasks(tasks: Task[], round: Pick<Round, "tasks" | "results">): Promise<[string, ProbeResult][]> {
    const { results } = round;
    const isLocating = isFlapping(round.tasks, results);
    const resultOf = async (task: Task): Promise<[string, ProbeResult]> => {
      const { key, planned, vantage } = task;
      // The fault that cuts a cluster off can cut off its prober too, and that must not hold the verdict back.
      const isHurried = planned.onlyLocates && results.has(key);
      const probe = (): Promise<Observation> =>
        this.limitOf(task)(() => vantage.run(planned, isHurried)).catch((error: unknown) =>
          notDialled(errorMessage(error)),
        );
      const observation = await this.flapDetector.measure(key, probe, samplingOf(task, isLocating));
      return [key, { target: planned.target, ...observation, at: new Date().toISOString(), origin: vantage.origin }];
    };
    return Promise.all(tasks.map(resultOf));
  }
}
