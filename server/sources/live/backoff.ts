import { setTimeout as sleep } from "node:timers/promises";

const FIRST_WAIT_MS = 800;

/** Between one and two times as long, so that those who failed together do not come back together. */
export function jittered(milliseconds: number): number {
  return milliseconds * (1 + Math.random());
}

/** Ends early, and quietly, on the signal. */
export async function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => undefined);
}

/** The wait after so many failures in a row. It starts, doubles and is jittered as in client-go's reflector. */
export function backoff(failures: number, longestMs: number): number {
  return jittered(Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), longestMs));
}
