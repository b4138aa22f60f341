/** Keeps the last answer to a question that is asked again at most so often. */
export class Poller<T> {
  revision = 0;
  value: T[] = [];
  private dueAt = 0;

  constructor(
    private readonly intervalMs: number,
    private readonly ask: () => Promise<T[]>,
  ) {}

  async runIfDue(): Promise<void> {
    if (Date.now() < this.dueAt) return;
    this.dueAt = Infinity;
    try {
      const value = await this.ask();
      // Nothing after nothing is no reason to diagnose again.
      if (value.length + this.value.length > 0) this.revision++;
      this.value = value;
    } finally {
      this.dueAt = Date.now() + this.intervalMs;
    }
  }
}
