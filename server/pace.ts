/** Keeps a recurring job within a share of the time, by what it costs. Times are `performance.now()`. */
export class Pace {
  restsUntil = 0;

  /** The job takes at most one part in `share`. A job that is known to be costly rests after its first run too. */
  constructor(
    private readonly share: number,
    private readonly longestRestMs = Infinity,
    private lastCost = 0,
  ) {}

  run(job: () => void): void {
    const startedAt = performance.now();
    job();
    this.restAfter(performance.now() - startedAt);
  }

  restAfter(cost: number): void {
    // The lesser of two, so that one pause of the garbage collector is not taken for the job's cost.
    const rest = Math.min(cost, this.lastCost) * (this.share - 1);
    this.restsUntil = performance.now() + Math.min(rest, this.longestRestMs);
    this.lastCost = cost;
  }
}
