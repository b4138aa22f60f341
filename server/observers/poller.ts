import { movedBack, type ClockJump } from "../clock-watch";

/** Keeps the last answer to a question that is asked again at most so often. */
export class Poller<T extends { at: string }> {
  revision = 0;
  value: T[] = [];
  private dueAt = 0;

  constructor(
    private readonly intervalMs: number,
    private readonly ask: () => Promise<T[]>,
  ) {}

  clockJumped({ backMs }: ClockJump): void {
    this.value = this.value.map((one) => movedBack(one, backMs));
    if (this.dueAt !== Infinity) this.dueAt = 0;
  }

  async runIfDue(): Promise<void> {
    if (performance.now() < this.dueAt) return;
    this.dueAt = Infinity;
    try {
      const value = await this.ask();
      // Nothing after nothing is no reason to diagnose again.
      if (value.length + this.value.length > 0) this.revision++;
      this.value = value;
    } finally {
      this.dueAt = performance.now() + this.intervalMs;
    }
  }
}
