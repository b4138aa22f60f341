// Gathers the scenes and changes of incidents. Each runs the rules again, so they wait their turn, apart from diagnoses.
import { joinedFocus } from "@/lib/history/focus";
import { isRisk, rankOf } from "@/lib/incidents/record";
import { focusOf, type Trouble } from "@/lib/incidents/troubles";
import { finished, type Steps } from "@/lib/steps";
import { sceneOf, type Taken } from "@/lib/views/scene";
import type { Moment } from "@/lib/views/view";
import { MOST_SCENES, type PackedScene } from "../database/incident-writes";
import { packed } from "../database/packing";
import type { History } from "../history/history";
import type { Slicer } from "../slicer";
import type { Draft, Observation } from "./tracker";

/** A scene holds a snapshot in memory while it waits, and one that finds no room is taken from a later moment. */
const MOST_JOBS = { scenes: 30, changes: 200 };
const MOST_AT_ONE_MOMENT = 3;

type JobKind = keyof typeof MOST_JOBS;

export type SceneListener = (draft: Draft, scene: PackedScene) => void;

/** Worse is worth more. So is what real calls or probes have confirmed. */
function worthOf(trouble: Trouble): number {
  return 4 * (2 - rankOf(trouble)) + 2 * Number(!!trouble.failingCallsPerSecond) + Number(trouble.basis === "measured");
}

export class EvidenceQueue {
  /** The first of each kind may be under way. */
  private readonly jobs: Record<JobKind, Steps<void>[]> = { scenes: [], changes: [] };
  private worths = new WeakMap<Draft, Map<string, number>>();
  private isGathering = false;
  /** Ends when every scene taken so far is handed over. The background and `drain` can each have one under way. */
  private packing: Promise<void> = Promise.resolve();

  constructor(
    private readonly onScene: SceneListener,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(observation: Observation, moment: Moment, history: History): void {
    const { draft } = observation;
    if (observation.kind === "trouble") this.addScenes(draft, observation.troubles, moment);
    if (this.jobs.changes.length < MOST_JOBS.changes) {
      if (observation.kind === "end") this.addEndChanges(observation, history);
      else if (!isRisk(draft.record)) this.addChanges(draft, observation.fresh, moment.snapshot.takenAt, history);
    }
  }

  /** Works through what has been added, in the background. */
  gather(slicer: Slicer): void {
    const job = this.nextJob();
    if (!job || this.isGathering) return;
    this.isGathering = true;
    void slicer.inBackground(job).then(async () => {
      await this.packing;
      this.isGathering = false;
      this.gather(slicer);
    });
  }

  /** Makes each ongoing incident take its scenes again. */
  forgetScenes(): void {
    this.worths = new WeakMap();
  }

  /** Runs what waits without resting, up to a time by `performance.now()`. */
  async drain(until: number): Promise<void> {
    for (let job = this.nextJob(); job && performance.now() < until; job = this.nextJob()) {
      finished(job);
      await this.packing;
    }
    // The background may have taken the last scene meanwhile.
    await this.packing;
  }

  /** Scenes go first, since each holds a snapshot until it is taken. */
  private nextJob(): Steps<void> | undefined {
    return this.jobs.scenes[0] ?? this.jobs.changes[0];
  }

  private addScenes(draft: Draft, troubles: Trouble[], moment: Moment): void {
    const worths = this.worths.get(draft) ?? new Map<string, number>();
    this.worths.set(draft, worths);
    const least = worths.size < MOST_SCENES ? -1 : ([...worths.values()].sort((a, b) => b - a)[MOST_SCENES - 1] ?? -1);
    const better = troubles.filter((trouble) => worthOf(trouble) > Math.max(least, worths.get(trouble.id) ?? -1));
    for (const trouble of better.slice(0, MOST_AT_ONE_MOMENT)) {
      if (this.jobs.scenes.length >= MOST_JOBS.scenes) return;
      worths.set(trouble.id, worthOf(trouble));
      this.enqueue("scenes", this.storingScene(draft, sceneOf(moment, trouble), worthOf(trouble)));
    }
  }

  private *storingScene(draft: Draft, taking: Steps<Taken>, worth: number): Steps<void> {
    const taken = yield* taking;
    yield;
    const about = { finding: taken.scene.finding, takenAt: Date.parse(taken.scene.takenAt), worth };
    const handedOver = Promise.all([packed(taken.scene), packed(taken.snapshot)])
      .then(([scene, snapshot]) => this.onScene(draft, { ...about, scene, snapshot }))
      .catch(this.onError);
    this.packing = this.packing.then(() => handedOver);
  }

  /** Findings that come together have one lead-up, which the first of them holds. */
  private addChanges(draft: Draft, fresh: Trouble[], takenAt: string, history: History): void {
    const earlier = draft.record.findings.filter(({ firstSeenAt }) => firstSeenAt < takenAt);
    if (fresh.length === 0 || earlier.length >= MOST_SCENES) return;
    const first = draft.record.findings.find(({ id }) => fresh.some((trouble) => trouble.id === id));
    const focus = joinedFocus(fresh.slice(0, MOST_AT_ONE_MOMENT).map(focusOf));
    const notBefore = Date.parse(earlier.at(-1)?.firstSeenAt ?? "") || 0;
    const restoreSnapshot = history.holdLast();
    function* explaining(): Steps<void> {
      const snapshot = restoreSnapshot();
      const changes = snapshot && (yield* history.changesBefore(snapshot, focus, notBefore));
      const { record } = draft;
      // If it began unwatched, finding no change proves nothing.
      if (!changes || (!record.isStartSeen && earlier.length === 0 && changes.fields.length === 0)) return;
      const findings = record.findings.map((one) => (one.id === first?.id ? { ...one, changes } : one));
      Object.assign(draft, { record: { ...record, findings }, hasNews: true });
    }
    this.enqueue("changes", explaining());
  }

  private addEndChanges({ draft, focus }: Observation & { kind: "end" }, history: History): void {
    const endedAt = draft.record.end?.at;
    const restoreSnapshot = history.holdLast();
    function* explaining(): Steps<void> {
      if (draft.record.end?.at !== endedAt) return;
      const [snapshot, startedAt] = [restoreSnapshot(), Date.parse(draft.record.startedAt)];
      const changes = (snapshot && (yield* history.changesBefore(snapshot, focus, startedAt))) ?? null;
      // The trouble may have come back meanwhile.
      const { record } = draft;
      if (!record.end || record.end.at !== endedAt) return;
      Object.assign(draft, { record: { ...record, end: { ...record.end, changes } }, hasNews: true });
    }
    this.enqueue("changes", explaining());
  }

  private enqueue(kind: JobKind, steps: Steps<void>): void {
    this.jobs[kind].push(this.asJob(kind, steps));
  }

  private *asJob(kind: JobKind, steps: Steps<void>): Steps<void> {
    try {
      yield* steps;
    } catch (error) {
      this.onError(error);
    }
    this.jobs[kind].shift();
  }
}
