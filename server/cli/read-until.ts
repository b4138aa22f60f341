// --wait: watches and probes until a verdict passes or the time is up.
import { setTimeout as sleep } from "node:timers/promises";
import { unique } from "@/lib/collections";
import type { Snapshot } from "@/lib/model/snapshot";
import { duration, listed } from "@/lib/text";
import { Engine } from "../engine";
import { openSource } from "../sources/open";
import type { CommonOptions } from "./options";
import { warn } from "../warn";
import { readOnce } from "./read-once";

const SHORTEST_PAUSE_MS = 500;
const NOTE_INTERVAL_MS = 5000;

export interface Verdict {
  /** What keeps it from passing, in a sentence. Undefined if it passes. */
  obstacle: string | undefined;
}

/** Gives the clusters with a kind that could be read earlier and cannot now. A fault there may be hidden, not fixed. */
function lossTracker(): (snapshot: Snapshot) => string[] {
  const everRead = new Set<string>();
  return ({ clusters }) =>
    unique(
      clusters.flatMap(({ name, reads }) =>
        Object.entries(reads).flatMap(([kind, { state }]) => {
          const key = `${kind} ${name}`;
          if (state === "read") everRead.add(key);
          return everRead.has(key) && state !== "read" && state !== "not-served" ? [name] : [];
        }),
      ),
    );
}

/** Gives the first verdict that passes, or else the last. The first reading is never cut short. */
export async function readUntil<T extends Verdict>(
  options: CommonOptions,
  waitMs: number,
  judge: (snapshot: Snapshot) => T,
): Promise<T> {
  if (waitMs === 0) return judge(await readOnce(options));
  const deadline = performance.now() + waitMs;
  const timeLeft = (): number => Math.max(0, deadline - performance.now());
  const engine = new Engine(await openSource(options, { watch: true, readsEvents: false }), options, warn);
  const timeUp = sleep(timeLeft(), undefined, { ref: false });
  const lostIn = lossTracker();
  let noted = { obstacle: "", at: -Infinity };
  try {
    let snapshot = await engine.once();
    for (;;) {
      const startedAt = performance.now();
      const verdict = judge(snapshot);
      const lost = lostIn(snapshot);
      if (lost.length > 0) verdict.obstacle ??= `The data from ${listed(lost)} is stale or missing.`;
      const { obstacle } = verdict;
      if (obstacle === undefined) return verdict;
      if (!engine.isLive) {
        warn("Files do not change, so there is nothing to wait for.");
        return verdict;
      }
      if (obstacle !== noted.obstacle && startedAt - noted.at >= NOTE_INTERVAL_MS && timeLeft() > 0) {
        warn(`Waiting up to ${duration(timeLeft())}. ${obstacle}`);
        noted = { obstacle, at: startedAt };
      }
      // A large fleet leaves the watches at least half of the time.
      const pause = Math.max(SHORTEST_PAUSE_MS, performance.now() - startedAt);
      const next = await Promise.race([timeUp, sleep(pause).then(() => (timeLeft() > 0 ? engine.once() : undefined))]);
      if (!next) {
        warn(`The check did not pass within ${duration(waitMs)}. ${obstacle}`);
        return verdict;
      }
      snapshot = next;
    }
  } finally {
    engine.stop();
  }
}
