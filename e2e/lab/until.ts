import { setTimeout as sleep } from "node:timers/promises";

/** Repeats an attempt until it no longer throws. After the deadline, its last error stands. */
export async function until<T>(attempt: () => Promise<T>, seconds = 120): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(300);
    }
  }
}
