// What a dashboard does with its moments, for tests that make those up and set the clock themselves.
import { onTestFinished, vi } from "vitest";
import { parseFilter } from "@/lib/incidents/filter";
import type { Snapshot } from "@/lib/model/snapshot";
import { diagnose } from "@/lib/verdict/diagnose";
import { IN_MEMORY, type Location } from "@/server/database/location";
import { History } from "@/server/history/history";
import { Archive, type Read } from "@/server/incidents/archive";
import { Slicer } from "@/server/slicer";
import { editLink, probedSnapshot, readWhole, SAMPLE_TIME, scale } from "./edits";
import { nodePortPair, type Pair } from "./pairs";

export const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };
export const timeAt = (second: number): string => new Date(Date.parse(SAMPLE_TIME) + second * 1000).toISOString();

export function stateAfter(edit: (pair: Pair) => unknown): Snapshot {
  const pair = nodePortPair();
  edit(pair);
  return readWhole(pair);
}

const untested = stateAfter(() => undefined);
export const STATES = {
  untested,
  working: { ...untested, probes: probedSnapshot(nodePortPair()).probes },
  blocked: { ...untested, probes: probedSnapshot(nodePortPair(), { 31500: "timed-out" }).probes },
  wrongPort: stateAfter((pair) => editLink(pair, { gatewayPort: "4143" })),
  noPods: stateAfter(({ target }) => scale(target, "podinfo", 0)),
  wrongPortAndNoPods: stateAfter((pair) => scale(editLink(pair, { gatewayPort: "4143" }).target, "podinfo", 0)),
};

/** Sets the wall clock for the rest of the test, and leaves timers alone. */
export function setClock(second: number): void {
  if (!vi.isFakeTimers()) {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
  }
  vi.setSystemTime(timeAt(second));
}

function valueOf<Value>(read: Read<Value>): Value {
  if ("problem" in read) throw new Error(read.problem);
  return read.value;
}

export class Watcher {
  readonly warnings: string[] = [];
  readonly archive: Archive;
  private readonly history = new History();
  private readonly slicer = new Slicer();

  constructor(location: Location = IN_MEMORY, { days = 30, bytes = 2 ** 29 } = {}) {
    if (!vi.isFakeTimers()) setClock(0);
    this.archive = new Archive(location, { days, bytes }, (warning) => this.warnings.push(warning));
    onTestFinished(() => this.archive.stop());
  }

  /** Shows a state at each of these seconds, with its probes and readings as fresh. Background work gets no turn. */
  glimpses(state: Snapshot, ...seconds: number[]): void {
    for (const second of seconds) {
      setClock(second);
      const at = timeAt(second);
      const fresh = <Dated>(all: readonly Dated[]): Dated[] => all.map((one) => ({ ...one, at }));
      const snapshot = { ...state, takenAt: at, probes: fresh(state.probes), proxies: fresh(state.proxies) };
      const moment = { snapshot, report: diagnose(snapshot), isLive: true, isPast: false };
      this.history.record(moment);
      this.archive.recorder.record(moment, this.history, this.slicer);
    }
  }

  /** The same, and stores what follows. */
  async sees(state: Snapshot, ...seconds: number[]): Promise<this> {
    this.glimpses(state, ...seconds);
    await this.archive.recorder.flush(Infinity);
    return this;
  }

  async page(query = {}) {
    return valueOf(await this.archive.list(parseFilter(query, Date.now()).filter));
  }

  async list(query = {}) {
    return (await this.page(query)).incidents;
  }

  /** Newest first, in full. */
  async incidents() {
    return Promise.all((await this.list()).map(async ({ id }) => valueOf(await this.archive.incident(id))));
  }

  /** In seconds, over the last day. */
  async durations(id = MIRROR, kind: "mirror" | "link" = "mirror") {
    const [{ durations }] = valueOf(await this.archive.availability(kind, id));
    return Object.fromEntries(Object.entries(durations).map(([status, ms]) => [status, ms / 1000]));
  }
}

/** From one second up to another, often enough that no gap is seen. */
export function seconds(from: number, until: number, step = 50): number[] {
  return Array.from({ length: Math.floor((until - from) / step) + 1 }, (_, index) => from + index * step);
}
