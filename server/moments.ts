import { finished, type Steps } from "@/lib/steps";
import type { Moment } from "@/lib/views/view";
import { timed, type Slicer } from "./slicer";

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
  make: () => Steps<Moment>;
  failed: (error: unknown) => void;
}

/** The current snapshot and report, shared by all viewers. The longer a diagnosis takes, the less often it runs. */
export class Moments {
  private cached: { moment: Moment; revision: number; madeAt: number; workMs: number; restMs: number } | undefined;
  private readonly listeners = new Set<(moment: Moment) => void>();
  private timer: NodeJS.Timeout | undefined;
  private announced: Moment | undefined;
  private retryAt = 0;
  /** The moment that is being made in slices. */
  private underWay: Steps<void> | undefined;

  constructor(
    private readonly maker: MomentMaker,
    private readonly slicer: Slicer,
  ) {}

  /** While the next is being made this is the last, unless that is older than slices explain. */
  current(): Moment {
    if (this.listeners.size > 0) this.renew();
    const { cached } = this;
    return cached && this.overdueMs < (this.underWay ? LONGEST_LIFE_MS : 0) ? cached.moment : this.fresh();
  }

  fresh(): Moment {
    this.abandon();
    return finished(this.making());
  }

  /** Begins the next moment if it is due, and makes it in slices. */
  renew(): void {
    if (this.underWay || this.overdueMs < 0 || performance.now() < this.retryAt) return;
    void this.slicer.urgently((this.underWay = this.renewing()));
  }

  /** Of the last diagnosis. */
  get workMs(): number {
    return this.cached?.workMs ?? 0;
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
    this.timer ??= setInterval(() => this.tick(), TICK_MS).unref();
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

  /** Drops the moment that is being made. */
  abandon(): void {
    this.underWay?.return();
    this.underWay = undefined;
  }

  /** How long ago the next moment was due. */
  private get overdueMs(): number {
    const { cached } = this;
    if (!cached) return Infinity;
    const unchangedLifeMs = cached.moment.isLive ? Math.max(LONGEST_LIFE_MS, cached.restMs) : Infinity;
    const lifeMs = this.maker.revision() === cached.revision ? unchangedLifeMs : cached.restMs;
    // By the wall clock, which runs on while a laptop sleeps, and can be set back.
    return Math.abs(Date.now() - cached.madeAt) - lifeMs;
  }

  private *making(): Steps<Moment> {
    const [revision, startedAt] = [this.maker.revision(), performance.now()];
    const [moment, workMs] = yield* timed(this.maker.make());
    const pausedMs = performance.now() - startedAt - workMs;
    const restMs = Math.max(SHORTEST_REST_MS, workMs * REST_PER_WORK - pausedMs);
    this.cached = { moment, revision, madeAt: Date.now(), workMs, restMs };
    return moment;
  }

  private *renewing(): Steps<void> {
    try {
      yield* this.making();
    } catch (error) {
      this.fail(error);
    }
    this.underWay = undefined;
    this.announce();
  }

  private announce(): void {
    const moment = this.last;
    if (this.listeners.size === 0 || !moment || moment === this.announced) return;
    this.announced = moment;
    try {
      for (const listener of this.listeners) listener(moment);
    } catch (error) {
      this.fail(error);
    }
  }

  private tick(): void {
    this.renew();
    // A request may have made one.
    if (!this.underWay) this.announce();
  }

  private fail(error: unknown): void {
    this.retryAt = performance.now() + LONGEST_LIFE_MS;
    this.maker.failed(error);
  }
}
