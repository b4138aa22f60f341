import { diagnose } from "@/lib/diagnose";
import type { Snapshot } from "@/lib/model/snapshot";
import type { Report } from "@/lib/report/schema";
import { ProbeScheduler, type ProbeMode } from "./probes/scheduler";
import type { Source } from "./sources/source";

const PROBE_TICK_MS = 500;
/** However many people watch and however fast things change, the rules run no more often than this. */
const SHORTEST_REPORT_LIFE_MS = 250;
/** Probe results age, so even a report of unchanged objects is made anew. */
const LONGEST_REPORT_LIFE_MS = 5000;

/** Joins a source and its probes into the current report. A process has one. */
export class Engine {
  private readonly probes: ProbeScheduler | undefined;
  private plannedRevision = -1;
  private timer: NodeJS.Timeout | undefined;
  private cached: { report: Report; revision: number; madeAt: number } | undefined;

  constructor(
    private readonly source: Source,
    mode: ProbeMode,
  ) {
    this.probes = source.isLive && mode !== "off" ? new ProbeScheduler(mode) : undefined;
  }

  get isLive(): boolean {
    return this.source.isLive;
  }

  snapshot(): Snapshot {
    const snapshot = this.source.snapshot();
    return this.probes ? { ...snapshot, probes: this.probes.results } : snapshot;
  }

  report(): Report {
    const revision = this.source.revision + (this.probes?.revision ?? 0);
    const life =
      revision !== this.cached?.revision ? SHORTEST_REPORT_LIFE_MS : this.isLive ? LONGEST_REPORT_LIFE_MS : Infinity;
    if (!this.cached || Date.now() - this.cached.madeAt >= life) {
      this.cached = { report: diagnose(this.snapshot()), revision, madeAt: Date.now() };
    }
    return this.cached.report;
  }

  /** Reads and probes everything once. */
  async once(): Promise<Snapshot> {
    await this.source.settled();
    await this.probe();
    return this.snapshot();
  }

  keepProbing(): void {
    if (this.probes) this.timer = setInterval(() => void this.probe(), PROBE_TICK_MS);
  }

  stop(): void {
    clearInterval(this.timer);
    this.source.stop();
  }

  private async probe(): Promise<void> {
    if (this.plannedRevision !== this.source.revision) this.probes?.plan(this.source.snapshot());
    this.plannedRevision = this.source.revision;
    await this.probes?.runDue();
  }
}
