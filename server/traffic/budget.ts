/** What reading proxies may cost, over all clusters, whatever the number of pods or viewers. */
export const BUDGET = { requestsPerSecond: 20, bytesPerSecond: 4 * 2 ** 20, burstSeconds: 4 };

/** Two token buckets. A reply's size is guessed when it is asked for, and what it overdraws is paid off first. */
export class Budget {
  private requests = BUDGET.requestsPerSecond * BUDGET.burstSeconds;
  private bytes = BUDGET.bytesPerSecond * BUDGET.burstSeconds;
  private filledAt: number;

  constructor(private readonly now: () => number) {
    this.filledAt = now();
  }

  /** Takes one request and the bytes that it is expected to bring, if there is room. */
  take(expectedBytes: number): boolean {
    this.fill();
    if (this.requests < 1 || this.bytes <= 0) return false;
    this.requests--;
    this.bytes -= expectedBytes;
    return true;
  }

  /** Whether it will have this much, so many seconds from now. */
  willHave({ requests, bytes }: { requests: number; bytes: number }, seconds: number): boolean {
    this.fill();
    const { requestsPerSecond, bytesPerSecond } = BUDGET;
    return this.requests + seconds * requestsPerSecond >= requests && this.bytes + seconds * bytesPerSecond >= bytes;
  }

  /** For another way to the same pod, which must not wait. */
  spendRequest(): void {
    this.requests--;
  }

  /** Negative, to give back what was expected and did not come. */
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
