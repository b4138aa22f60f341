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
      this.value = await this.ask();
      this.revision++;
    } finally {
      this.dueAt = Date.now() + this.intervalMs;
    }
  }
}
