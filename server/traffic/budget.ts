/** What reading proxies may cost, over all clusters, whatever the number of pods or viewers. */
export const BUDGET = { requestsPerSecond: 20, bytesPerSecond: 4 * 2 ** 20, burstSeconds: 4 };

/** Two token buckets. Bytes are known only once they have come, so they can be overdrawn, and are then paid off first. */
export class Budget {
  private requests = BUDGET.requestsPerSecond * BUDGET.burstSeconds;
  private bytes = BUDGET.bytesPerSecond * BUDGET.burstSeconds;
  private filledAt: number;

  constructor(private readonly now: () => number) {
    this.filledAt = now();
  }

  /** Takes one request, if there is room for it. */
  take(): boolean {
    this.fill();
    if (this.requests < 1 || this.bytes <= 0) return false;
    this.requests--;
    return true;
  }

  /** For another way to the same pod, which must not wait. */
  spendRequest(): void {
    this.requests--;
  }

  spendBytes(count: number): void {
    this.bytes -= count;
  }

  private fill(): void {
    const [now, { requestsPerSecond, bytesPerSecond, burstSeconds }] = [this.now(), BUDGET];
    const seconds = (now - this.filledAt) / 1000;
    this.filledAt = now;
    this.requests = Math.min(requestsPerSecond * burstSeconds, this.requests + seconds * requestsPerSecond);
    this.bytes = Math.min(bytesPerSecond * burstSeconds, this.bytes + seconds * bytesPerSecond);
  }
}
