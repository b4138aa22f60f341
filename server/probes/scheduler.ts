import pLimit from "p-limit";
import { probeKey, type ProbeOrigin, type ProbeResult } from "@/lib/model/probe";
import type { Snapshot } from "@/lib/model/snapshot";
import { planProbes, type PlannedProbe } from "@/lib/probes/plan";
import { originIn, thisMachine } from "./origin";
import { probe } from "./probe";

export type ProbeMode = "auto" | "direct" | "pod" | "off";

const INTERVAL_MS = 5000;
/** From outside a result blames nothing, so it is not worth as many connections. */
const OUTSIDE_INTERVAL_MS = 30_000;
const MOST_AT_ONCE = 16;

interface Slot {
  planned: PlannedProbe;
  origin: ProbeOrigin;
  dueAt: number;
  result?: ProbeResult;
}

/** Keeps one current result for each distinct endpoint. */
export class ProbeScheduler {
  /** Goes up with every new result. */
  revision = 0;
  private slots = new Map<string, Slot>();
  private readonly limit = pLimit(MOST_AT_ONCE);

  constructor(private readonly mode: ProbeMode) {}

  get results(): ProbeResult[] {
    return [...this.slots.values()].flatMap(({ result }) => result ?? []);
  }

  /** Takes the targets from a snapshot. A result is dropped when what it was judged by has changed. */
  plan(snapshot: Snapshot): void {
    const machine = thisMachine();
    const slots = new Map<string, Slot>();
    for (const planned of planProbes(snapshot)) {
      const cluster = snapshot.clusters.find(({ name }) => name === planned.target.cluster);
      if (!cluster) continue;
      // With Links both ways, `direct` can be true of only one side: the one that was named first.
      const origin = originIn(cluster, machine, this.mode === "direct" && !planned.isFromFarSide);
      const key = JSON.stringify([probeKey(planned.target), planned.roots, planned.insideOnly, origin]);
      slots.set(key, this.slots.get(key) ?? { planned, origin, dueAt: 0 });
    }
    this.slots = slots;
  }

  async runDue(): Promise<void> {
    const due = [...this.slots.values()].filter(({ dueAt }) => dueAt <= Date.now());
    for (const slot of due) slot.dueAt = Infinity;
    await this.limit.map(due, async (slot) => {
      slot.result = await probe(slot.planned, slot.origin);
      slot.dueAt = Date.now() + (slot.origin.inside ? INTERVAL_MS : OUTSIDE_INTERVAL_MS) * (0.8 + Math.random() * 0.4);
      this.revision++;
    });
  }
}
