// Notices when the wall clock jumps, or the process has been asleep. Timers notice neither.

/** More than any drift, and less than the age at which anything counts as old. */
const STEP_MS = 5000;
/** For a process that was stopped, and for systems whose monotonic clock runs on in sleep. */
const ASLEEP_MS = 15_000;

export interface ClockJump {
  /** How far the wall clock was set back, or zero. */
  backMs: number;
  /** Set if time went by unwatched: the wall clock's time before that. A step forward cannot be told from a sleep. */
  asleepSince?: Date;
}

function reading(): { wall: number; steady: number; busy: number } {
  const { user, system } = process.cpuUsage();
  return { wall: Date.now(), steady: performance.now(), busy: (user + system) / 1000 };
}

export class ClockWatch {
  private last = reading();

  /** What has happened since the last call, which must be at most a few seconds ago. */
  check(): ClockJump | undefined {
    const [before, now] = [this.last, reading()];
    this.last = now;
    const elapsed = now.steady - before.steady;
    const step = now.wall - before.wall - elapsed;
    const backMs = step < -STEP_MS ? Math.round(-step) : 0;
    // A long diagnosis holds timers up too, and is no sleep.
    const hasSlept = step > STEP_MS || elapsed - (now.busy - before.busy) > ASLEEP_MS;
    if (hasSlept) return { backMs, asleepSince: new Date(before.wall - backMs) };
    return backMs > 0 ? { backMs } : undefined;
  }
}

export function movedBack<T extends { at: string }>(dated: T, milliseconds: number): T {
  return milliseconds === 0 ? dated : { ...dated, at: new Date(Date.parse(dated.at) - milliseconds).toISOString() };
}
