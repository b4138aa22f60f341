import pLimit from "p-limit";
import type { Steps } from "@/lib/steps";

/** After this much work, watches and requests get their turn. */
const SLICE_MS = 20;
/** All work in the background together takes at most one part in this many of the time. */
const BACKGROUND_SHARE = 3;
/** On a busy fleet one diagnosis follows another, and the background must not starve. */
const LONGEST_WAIT_MS = 100;

/** Also gives the milliseconds that the work took, without its pauses. */
export function* timed<Result>(steps: Steps<Result>): Steps<[result: Result, workMs: number]> {
  for (let workMs = 0; ; yield) {
    const startedAt = performance.now();
    const step = steps.next();
    workMs += performance.now() - startedAt;
    if (step.done) return [step.value, workMs];
  }
}

function slice<Result>(steps: Steps<Result>): IteratorResult<void, Result> {
  const endsAt = performance.now() + SLICE_MS;
  for (;;) {
    const step = steps.next();
    if (step.done || performance.now() >= endsAt) return step;
  }
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms).unref());
}

/** Shares the one thread among long jobs, a slice at a time. */
export class Slicer {
  private urgentJobs = 0;
  private readonly oneAtATime = pLimit(1);

  /** It begins at once, so a short job has done its work when the call returns. */
  async urgently<Result>(steps: Steps<Result>): Promise<Result> {
    this.urgentJobs++;
    try {
      for (;;) {
        const step = slice(steps);
        if (step.done) return step.value;
        await new Promise((resolve) => setImmediate(resolve));
      }
    } finally {
      this.urgentJobs--;
    }
  }

  /** It waits for the jobs before it, and each of its slices gives way to urgent jobs for a while. */
  inBackground<Result>(steps: Steps<Result>): Promise<Result> {
    return this.oneAtATime(async () => {
      for (;;) {
        const waitsUntil = performance.now() + LONGEST_WAIT_MS;
        while (this.urgentJobs > 0 && performance.now() < waitsUntil) await sleep(SLICE_MS);
        const startedAt = performance.now();
        const step = slice(steps);
        await sleep((performance.now() - startedAt) * (BACKGROUND_SHARE - 1));
        if (step.done) return step.value;
      }
    });
  }

  /** One step at once, which is all that most jobs need. The rest may wait long, so that step should hold little. */
  async soon<Result>(steps: Steps<Result>): Promise<Result> {
    const first = steps.next();
    return first.done ? first.value : this.inBackground(steps);
  }
}
