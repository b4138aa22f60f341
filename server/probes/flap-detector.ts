import { hasFailed, type Observation } from "@/lib/model/probe";

/** About a minute of rounds. */
const MOST_KEPT = 12;
/** One lost connection, or one outage that has ended, is not flapping. */
const FLAPS_AT = 3;
const STEADY_AFTER = 5;

type Mark = "passed" | "retried" | "failed";

/** Keeps each probe's recent results, so that a flapping target does not count as working between its failures. */
export class FlapDetector {
  private readonly marks = new Map<string, Mark[]>();

  /** Records an observation and returns it. A pass by a flapping target becomes inconclusive. */
  weigh(key: string, observation: Observation): Observation {
    if (observation.outcome === "inconclusive") return observation;
    const mark: Mark = hasFailed(observation) ? "failed" : observation.retried ? "retried" : "passed";
    const marks = [...(this.marks.get(key) ?? []), mark].slice(-MOST_KEPT);
    const isSteady = marks.slice(-STEADY_AFTER).every((one) => one === "passed");
    this.marks.set(key, isSteady ? [] : marks);
    const lapses = marks.filter((one, at) => one === "retried" || (one === "failed" && marks[at - 1] !== "failed"));
    if (mark === "failed" || isSteady || lapses.length < FLAPS_AT) return observation;
    const faulty = marks.filter((one) => one !== "passed").length;
    return {
      outcome: "inconclusive",
      detail: `it flaps: it passed now, but an attempt failed in ${faulty} of the last ${marks.length} rounds`,
      latencyMs: observation.latencyMs,
    };
  }

  keepOnly(keys: Set<string>): void {
    for (const key of this.marks.keys()) if (!keys.has(key)) this.marks.delete(key);
  }
}
