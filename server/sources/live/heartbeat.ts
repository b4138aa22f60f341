import { EventEmitter, once } from "node:events";
import { backoff, pause } from "./backoff";

const INTERVAL_MS = 4000;
const LONGEST_BACKOFF_MS = 4000;

/**
 * Keeps asking whether a server is there, because a quiet watch looks like a dead one. While it is not, this is the
 * only request that it gets, however many feeds wait for it.
 */
export class Heartbeat {
  private readonly beats = new EventEmitter().setMaxListeners(0);
  private isStarted = false;
  private isInDoubt = false;

  constructor(
    private readonly isAlive: () => Promise<boolean>,
    private readonly signal: AbortSignal,
  ) {}

  start(): void {
    if (!this.isStarted) void this.run();
  }

  /** Called when a request got no answer. */
  doubt(): void {
    this.isInDoubt = true;
  }

  async whenAlive(signal: AbortSignal): Promise<void> {
    if (!this.isInDoubt) return;
    this.start();
    await once(this.beats, "alive", { signal }).catch(() => undefined);
  }

  private async run(): Promise<void> {
    this.isStarted = true;
    let failures = 0;
    while (!this.signal.aborted) {
      this.isInDoubt = !(await this.isAlive());
      failures = this.isInDoubt ? failures + 1 : 0;
      if (!this.isInDoubt) this.beats.emit("alive");
      await pause(this.isInDoubt ? backoff(failures, LONGEST_BACKOFF_MS) : INTERVAL_MS, this.signal);
    }
  }
}
