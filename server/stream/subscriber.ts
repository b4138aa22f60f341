import type { ServerResponse } from "node:http";
import { framed } from "@/lib/stream/protocol";
import type { SharedView } from "./shared-view";

export interface Subscription {
  view: SharedView;
  /** Of the last answer that this subscriber was sent. */
  tag: string | undefined;
}

export interface SubscriberLimits {
  /** A subscriber whose socket takes nothing for this long is dropped. */
  stalledMs: number;
  /** A tab then asks again, so its credentials are checked again, and one that has vanished frees its place. */
  lifeMs: number;
}

/** One tab's stream. Nothing is queued for it: while its socket is full it is skipped, and then it gets the newest. */
export class Subscriber {
  private readonly openedAt = performance.now();
  private wroteAt = this.openedAt;

  constructor(
    private readonly response: ServerResponse,
    readonly subscriptions: Subscription[],
    private readonly isPoll: boolean,
    private readonly limits: SubscriberLimits,
  ) {
    response.on("drain", () => this.sendNews());
  }

  sendNews(): void {
    if (!this.isWritable) return;
    const frames = this.subscriptions.flatMap((one) => {
      const frame = one.view.frameFor(one.tag);
      if (frame) one.tag = one.view.tag;
      return frame ?? [];
    });
    if (frames.length > 0) this.send(frames, this.isPoll);
  }

  /** Shows a tab at once that its stream gets through, however long its views take. */
  greet(): void {
    if (!this.isPoll) this.send([], false);
  }

  beat(): void {
    const now = performance.now();
    if (this.isWritable) this.send([], this.isPoll || now - this.openedAt >= this.limits.lifeMs);
    else if (now - this.wroteAt >= this.limits.stalledMs) this.response.destroy();
  }

  private get isWritable(): boolean {
    return !this.response.writableNeedDrain && !this.response.writableEnded && !this.response.destroyed;
  }

  private send(frames: Buffer[], isLast: boolean): void {
    const ages = this.subscriptions.map(({ view, tag }) => (tag === view.tag ? view.ageMs : null));
    for (const frame of [...frames, framed({ sentAt: Date.now(), ages })]) this.response.write(frame);
    this.wroteAt = performance.now();
    if (isLast) this.response.end();
  }
}
