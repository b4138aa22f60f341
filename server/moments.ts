import type { Moment } from "@/lib/views/view";

/** However many people watch and however fast things change, the rules rest this long between runs. */
const SHORTEST_REST_MS = 100;
/** On a fleet they rest longer, so that watches and requests always get their share of the one thread. */
const REST_PER_WORK = 0.75;
/** Probe results age, so even a report of unchanged objects is made anew. */
const LONGEST_LIFE_MS = 5000;
const TICK_MS = 40;

export interface MomentMaker {
  /** Changes whenever `make` would be given something new. */
  revision: () => number;
  make: () => Moment;
  failed: (error: unknown) => void;
}

/** The current snapshot and report, shared by all viewers. The longer a diagnosis takes, the less often it runs. */
export class Moments {
  private cached: { moment: Moment; revision: number; madeAt: number; restMs: number } | undefined;
  private readonly listeners = new Set<(moment: Moment) => void>();
  private timer: NodeJS.Timeout | undefined;
  private announced: Moment | undefined;
  private retryAt = 0;

  constructor(private readonly maker: MomentMaker) {}

  current(): Moment {
    const { cached } = this;
    if (!cached) return this.fresh();
    const unchangedLifeMs = cached.moment.isLive ? Math.max(LONGEST_LIFE_MS, cached.restMs) : Infinity;
    const lifeMs = this.maker.revision() === cached.revision ? unchangedLifeMs : cached.restMs;
    // By the wall clock, which runs on while a laptop sleeps, and can be set back.
    return Math.abs(Date.now() - cached.madeAt) >= lifeMs ? this.fresh() : cached.moment;
  }

  fresh(): Moment {
    const [revision, startedAt] = [this.maker.revision(), performance.now()];
    const moment = this.maker.make();
    const restMs = Math.max(SHORTEST_REST_MS, (performance.now() - startedAt) * REST_PER_WORK);
    this.cached = { moment, revision, madeAt: Date.now(), restMs };
    return moment;
  }

  /** However old it is. */
  get last(): Moment | undefined {
    return this.cached?.moment;
  }

  /** The last that listeners were given. While there is one, another follows each change. */
  get lastAnnounced(): Moment | undefined {
    return this.announced;
  }

  /** Keeps new moments coming while anyone listens. Gives the function that ends it. */
  listen(listener: (moment: Moment) => void): () => void {
    this.listeners.add(listener);
    this.timer ??= setInterval(() => this.announce(), TICK_MS).unref();
    return () => {
      this.listeners.delete(listener);
      if (this.listeners.size === 0) this.stop();
    };
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.announced = undefined;
  }

  private announce(): void {
    if (performance.now() < this.retryAt) return;
    try {
      const moment = this.current();
      if (moment === this.announced) return;
      this.announced = moment;
      for (const listener of this.listeners) listener(moment);
    } catch (error) {
      this.retryAt = performance.now() + LONGEST_LIFE_MS;
      this.maker.failed(error);
    }
  }
}
