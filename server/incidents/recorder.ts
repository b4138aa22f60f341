// Takes each moment, and stores what is new in the background. What cannot be stored waits, within bounds.
import { sumOf } from "@/lib/collections";
import type { Moment } from "@/lib/views/view";
import { RETRY_MS, type Connection } from "../database/connection";
import type { Database } from "../database/database";
import { recordsAround, saveIncident, saveScene, type PackedScene } from "../database/incident-writes";
import type { Location } from "../database/location";
import { pruneSome, type Retention } from "../database/retention";
import { saveWatch } from "../database/statuses";
import { GAP_MS, type History } from "../history/history";
import { errorMessage } from "../input-error";
import type { Slicer } from "../slicer";
import { EvidenceQueue } from "./evidence";
import { Tracker, type Draft } from "./tracker";
import { WatchLog } from "./watch-log";

const TICK_MS = 500;
/** With no news, times and counts are stored this often. A process that is killed loses no more. */
const HEARTBEAT_MS = 10_000;
const PRUNE_INTERVAL_MS = 60_000;
const CLOCK_STEP_MS = 5000;
const INCIDENTS_AT_ONCE = 25;
const MOST_UNSAVED = { incidents: 1000, sceneBytes: 32 * 2 ** 20 };
const MOST_BYTES_IN_MEMORY = 24 * 2 ** 20;

export class Recorder {
  private tracker = new Tracker();
  private watchLog = new WatchLog();
  private readonly unsaved = new Set<Draft>();
  private scenes: { draft: Draft; scene: PackedScene }[] = [];
  private readonly evidence = new EvidenceQueue(
    (draft, scene) => this.keepScene(draft, scene),
    (error) =>
      this.warn(`Gathering an incident's evidence failed, which is a bug in mirrorpath: ${errorMessage(error)}`),
  );
  private lastAt: number | undefined;
  /** The database that this recorder has read the latest incidents of. */
  private resumedFrom: Location | undefined;
  private savedTo: Database | undefined;
  /** By `performance.now()`. */
  private readonly dueAt = { retry: 0, heartbeat: 0, pruning: 0 };
  private saving: Promise<void> = Promise.resolve();
  private isSaving = false;
  private readonly timer = setInterval(() => this.saveIfDue(), TICK_MS).unref();

  constructor(
    private readonly connection: Connection,
    private readonly retention: Retention,
    private readonly warn: (message: string) => void,
  ) {
    this.saveIfDue();
  }

  record(moment: Moment, history: History, slicer: Slicer): void {
    const at = Date.parse(moment.report.takenAt);
    const step = at - (this.lastAt ?? -Infinity);
    if (step <= 0 && step > -CLOCK_STEP_MS) return;
    const isFirst = step < 0 || step > GAP_MS;
    this.lastAt = at;
    this.watchLog.record(moment.report, isFirst);
    for (const observation of this.tracker.observe(moment, isFirst)) {
      this.unsaved.add(observation.draft);
      this.evidence.add(observation, moment, history);
    }
    this.evidence.gather(slicer);
    for (const draft of this.unsaved) {
      if (this.unsaved.size <= MOST_UNSAVED.incidents) break;
      this.unsaved.delete(draft);
    }
  }

  /** Stores all that waits. Evidence gets so many milliseconds to be gathered. */
  async flush(evidenceMs: number): Promise<void> {
    await this.evidence.drain(performance.now() + evidenceMs);
    await (this.saving = this.saving.then(() => this.save()));
  }

  stop(): void {
    clearInterval(this.timer);
  }

  private keepScene(draft: Draft, scene: PackedScene): void {
    this.scenes.push({ draft, scene });
    const bytes = (): number => sumOf(this.scenes, (one) => one.scene.scene.length + one.scene.snapshot.length);
    while (this.scenes.length > 1 && bytes() > MOST_UNSAVED.sceneBytes) this.scenes.shift();
  }

  private saveIfDue(): void {
    const now = performance.now();
    const hasNews = this.watchLog.hasNews || this.scenes.length > 0 || this.tracker.active.some((one) => one.hasNews);
    const isDue =
      hasNews || this.connection.outage !== undefined || now >= Math.min(this.dueAt.heartbeat, this.dueAt.pruning);
    if (isDue && !this.isSaving && now >= this.dueAt.retry) this.saving = this.saving.then(() => this.save());
  }

  private async save(): Promise<void> {
    this.isSaving = true;
    try {
      await this.connection.use(async (database) => {
        await this.resume(database);
        await this.saveNews(database);
        this.restateIfReconnected(database);
        await this.prune(database);
      });
      this.connection.written();
      this.dueAt.heartbeat = performance.now() + HEARTBEAT_MS;
    } catch {
      // The connection has said what is wrong.
      this.dueAt.retry = performance.now() + RETRY_MS;
    } finally {
      this.isSaving = false;
    }
  }

  private async resume({ db, location }: Database): Promise<void> {
    if (this.resumedFrom === location) return;
    // The database in memory that replaces a damaged one has none of the statuses and scenes that were stored.
    if (this.resumedFrom) [this.tracker, this.watchLog, this.lastAt] = [new Tracker(), new WatchLog(), undefined];
    const now = this.lastAt ?? Date.now();
    this.tracker.resume(await recordsAround(db, now, now));
    this.resumedFrom = location;
  }

  /** It may have come back empty, or from a backup. Call it once a write has passed, so that retries pile nothing up. */
  private restateIfReconnected(database: Database): void {
    if (this.savedTo !== database && this.savedTo?.location === database.location) {
      this.watchLog.restate();
      this.evidence.forgetScenes();
    }
    this.savedTo = database;
  }

  private async saveNews(database: Database): Promise<void> {
    const scenes = [...this.scenes];
    for (const draft of [...this.tracker.active.filter(({ hasNews }) => hasNews), ...scenes.map((one) => one.draft)])
      this.unsaved.add(draft);
    for (const drafts = [...this.unsaved]; drafts.length > 0;)
      await this.saveIncidents(database, drafts.splice(0, INCIDENTS_AT_ONCE));
    const [watches, saved] = this.watchLog.unsaved();
    await database.write(async (db) => {
      for (const watch of watches) await saveWatch(db, watch);
    });
    saved();
    for (const waiting of scenes) {
      await database.write((db) => saveScene(db, waiting.draft.record.id, waiting.scene));
      this.scenes = this.scenes.filter((one) => one !== waiting);
    }
  }

  /** A draft can change while it is being written, and is then written again. */
  private async saveIncidents(database: Database, drafts: Draft[]): Promise<void> {
    const taken = drafts.map((draft) => ({ draft, record: draft.record, id: "" }));
    await database.write(async (db) => {
      for (const one of taken) one.id = await saveIncident(db, one.record);
    });
    for (const { draft, record, id } of taken) {
      if (draft.record === record) {
        draft.hasNews = false;
        this.unsaved.delete(draft);
      }
      draft.record = { ...draft.record, id };
    }
  }

  private async prune(database: Database): Promise<void> {
    if (performance.now() < this.dueAt.pruning) return;
    const { days, bytes } = this.retention;
    const retention = {
      days,
      bytes: database.location.kind === "memory" ? Math.min(bytes, MOST_BYTES_IN_MEMORY) : bytes,
    };
    const now = this.lastAt ?? Date.now();
    const hasMore = await database.write((db) => pruneSome(db, retention, now));
    if (!hasMore) this.dueAt.pruning = performance.now() + PRUNE_INTERVAL_MS;
  }
}
