import type { ServerResponse } from "node:http";
import { HEARTBEAT_MS, type FirstAnswer } from "@/lib/stream/protocol";
import type { Moment } from "@/lib/views/view";
import type { Engine } from "../engine";
import { Subscriber, type SubscriberLimits } from "./subscriber";
import { SharedView, viewRequest, type ViewRequest } from "./shared-view";

export interface Limits extends SubscriberLimits {
  streams: number;
  views: number;
}

export const LIMITS: Limits = { streams: 1000, views: 1000, stalledMs: 30_000, lifeMs: 300_000 };
/** After this much work, watches and requests get their turn. */
const SLICE_MS = 25;
/** All costly views together take at most one part in this many of the time. */
const COSTLY_TIME_SHARE = 3;
/** A tab that polls, or asks for one more view, is back within this time and needs only patches. */
const LINGER_MS = 2000;

/** Keeps the views that tabs read up to date, and does nothing while there are none. */
export class Hub {
  private readonly views = new Map<string, SharedView>();
  private readonly subscribers = new Set<Subscriber>();
  private running: { moment: Moment; stop: () => void } | undefined;
  private workTimer: NodeJS.Timeout | undefined;
  private costlyRestUntil = 0;

  constructor(
    private readonly engine: Engine,
    private readonly limits = LIMITS,
  ) {}

  hasRoomFor(requests: ViewRequest[]): boolean {
    const fits = (): boolean =>
      this.views.size + requests.filter(({ key }) => !this.views.has(key)).length <= this.limits.views;
    if (!fits()) this.forgetUnread(0);
    return fits() && this.subscribers.size < this.limits.streams;
  }

  /** Throws if the engine can make no report. */
  start(): void {
    if (this.running) return;
    const moment = this.engine.moment();
    const stopListening = this.engine.onMoment((next) => {
      if (this.running) this.running.moment = next;
      this.work();
    });
    const heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
    const stop = (): void => {
      stopListening();
      clearInterval(heartbeat);
    };
    this.running = { moment, stop };
  }

  add(response: ServerResponse, wanted: (ViewRequest & { tag?: string })[], isPoll: boolean): void {
    const subscriptions = wanted.map((request) => {
      const view = this.viewFor(request);
      view.subscribers += 1;
      return { view, tag: request.tag };
    });
    const subscriber = new Subscriber(response, subscriptions, isPoll, this.limits);
    this.subscribers.add(subscriber);
    response.once("close", () => {
      this.subscribers.delete(subscriber);
      for (const { view } of subscriptions) {
        view.subscribers -= 1;
        view.lastReadAt = performance.now();
      }
    });
    subscriber.greet();
    this.workIn(0);
  }

  /** For a page that is being rendered. Without an answer the page asks its stream, which reports what is wrong. */
  firstAnswer(key: string): FirstAnswer | undefined {
    const request = viewRequest(key);
    if (!request || !this.hasRoomFor([request])) return undefined;
    try {
      this.start();
    } catch {
      return undefined;
    }
    const view = this.viewFor(request);
    if (this.running && view.dueAt(this.running.moment) <= performance.now()) {
      if (view.isCostly && performance.now() < this.costlyRestUntil) return undefined;
      this.make(view, this.running.moment);
      // Tabs that already read this view get the new version too.
      this.workIn(0);
    }
    view.lastReadAt = performance.now();
    return view.firstAnswer;
  }

  private viewFor(request: ViewRequest): SharedView {
    const view = this.views.get(request.key) ?? new SharedView(request);
    this.views.set(request.key, view);
    return view;
  }

  private make(view: SharedView, moment: Moment): void {
    const startedAt = performance.now();
    void this.engine.slicer.soon(view.making(this.engine, moment)).then(() => view.isTimeline && this.workIn(0));
    if (view.isCostly) this.costlyRestUntil = startedAt + (view.madeAt - startedAt) * COSTLY_TIME_SHARE;
  }

  private workIn(ms: number): void {
    clearTimeout(this.workTimer);
    if (ms < Infinity) this.workTimer = setTimeout(() => this.work(), ms).unref();
  }

  /** Nothing is sent during a turn, so timelines wait for the plain views, and a costly view for all others. */
  private work(): void {
    if (!this.running) return;
    const { moment } = this.running;
    const startedAt = performance.now();
    const dueAt = (view: SharedView): number => Math.max(view.dueAt(moment), view.isCostly ? this.costlyRestUntil : 0);
    const read = [...this.views.values()].filter(({ subscribers }) => subscribers > 0);
    const due = read.filter((view) => dueAt(view) <= startedAt).sort((a, b) => a.madeAt - b.madeAt);
    const plain = due.filter(({ isCostly, isTimeline }) => !isCostly && !isTimeline);
    const cheap = plain.length > 0 ? plain : due.filter(({ isTimeline }) => isTimeline);
    for (const view of cheap) if (performance.now() - startedAt < SLICE_MS) this.make(view, moment);
    const [costly] = cheap.length > 0 ? [] : due;
    if (costly) this.make(costly, moment);
    for (const subscriber of this.subscribers) subscriber.sendNews();
    this.workIn(Math.max(0, Math.min(...read.map(dueAt)) - performance.now()));
  }

  private beat(): void {
    for (const subscriber of this.subscribers) subscriber.beat();
    this.forgetUnread(LINGER_MS);
    if (this.views.size > 0) return;
    this.running?.stop();
    this.running = undefined;
  }

  private forgetUnread(forMs: number): void {
    for (const [key, { subscribers, lastReadAt }] of this.views)
      if (subscribers === 0 && performance.now() - lastReadAt >= forMs) this.views.delete(key);
  }
}
