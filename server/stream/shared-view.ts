import { randomBytes } from "node:crypto";
import type { Steps } from "@/lib/steps";
import { patchBetween, type Json } from "@/lib/stream/patch";
import { framed, HEARTBEAT_MS, type Answer, type FirstAnswer } from "@/lib/stream/protocol";
import type { Moment, Query } from "@/lib/views/view";
import type { Engine } from "../engine";
import { isServedName, servedView, timelineView, type ServedName } from "../views/served-view";
import { errorMessage } from "../input-error";
import { Pace } from "../pace";
import { timed } from "../slicer";

/** Making one view takes at most one part in this many of the time. */
const TIME_SHARE = 10;

export interface ViewRequest {
  key: string;
  name: ServedName;
  query: Query;
}

export function viewRequest(key: string): ViewRequest | undefined {
  const [name = ""] = key.split("?", 1);
  const query = Object.fromEntries(new URLSearchParams(key.slice(name.length)));
  return isServedName(name) ? { key, name, query } : undefined;
}

interface Version {
  tag: string;
  answer: Json;
  /** Serialised when the first subscriber needs it. */
  whole?: Buffer;
  step?: { fromTag: string; frame: Buffer };
}

/** One view, made, compared and serialised once for all who read it. Times are `performance.now()`. */
export class SharedView {
  subscribers = 0;
  lastReadAt = 0;
  madeAt = 0;
  /** It may run the rules anew, which takes far longer than anything else that a view does. */
  readonly isCostly: boolean;
  /** It runs the rules for each turn of a verdict, on a part of the fleet. */
  readonly isTimeline: boolean;
  private version: Version | undefined;
  /** Weak, so that a view which rests does not keep an old report in memory. */
  private madeOf: WeakRef<Moment> | undefined;
  private takenAt: number | undefined;
  private isBeingMade = false;
  private readonly pace: Pace;

  constructor(private readonly request: ViewRequest) {
    const { name, query } = request;
    this.isTimeline = name === "timeline";
    this.isCostly = name === "preview" || (!this.isTimeline && [query.caller, query.at].some(Boolean));
    this.pace = new Pace(TIME_SHARE, Infinity, this.isCostly ? Infinity : 0);
  }

  get tag(): string | undefined {
    return this.version?.tag;
  }

  /** Files and the past do not age. */
  get ageMs(): number | null {
    if (!this.version) return null;
    return this.takenAt === undefined ? 0 : Math.max(0, Date.now() - this.takenAt);
  }

  get firstAnswer(): FirstAnswer | undefined {
    const { version, request, ageMs } = this;
    return version && { key: request.key, tag: version.tag, answer: version.answer as Answer, ageMs: ageMs ?? 0 };
  }

  dueAt(moment: Moment): number {
    if (this.isBeingMade) return Infinity;
    if (this.madeOf?.deref() !== moment) return this.pace.restsUntil;
    // A timeline grows even while nothing happens.
    return this.isTimeline ? Math.max(this.pace.restsUntil, this.madeAt + HEARTBEAT_MS) : Infinity;
  }

  /** Only a timeline has more than one step, and it holds no report while it waits. */
  making(engine: Engine, moment: Moment): Steps<void> {
    this.isBeingMade = true;
    this.madeOf = new WeakRef(moment);
    const takenAt = moment.isLive && !this.request.query.at ? Date.parse(moment.snapshot.takenAt) : undefined;
    return this.paced(this.advancing(engine, this.isTimeline ? undefined : moment), takenAt);
  }

  /** What brings a subscriber that holds `heldTag` up to date, if it is not. */
  frameFor(heldTag: string | undefined): Buffer | undefined {
    const { version } = this;
    if (!version || version.tag === heldTag) return undefined;
    const { tag, answer, step } = version;
    if (step && step.fromTag === heldTag) return step.frame;
    return (version.whole ??= Buffer.from(framed({ key: this.request.key, tag, patch: { set: answer } })));
  }

  private *paced(steps: Steps<void>, takenAt: number | undefined): Steps<void> {
    const [, workMs] = yield* timed(steps);
    this.pace.restAfter(workMs);
    [this.isBeingMade, this.madeAt, this.takenAt] = [false, performance.now(), takenAt];
  }

  private *advancing(engine: Engine, moment: Moment | undefined): Steps<void> {
    // A copy, which holds nothing of the report and no undefined field.
    const answer = JSON.parse(JSON.stringify(yield* this.answering(engine, moment))) as Json;
    const previous = this.version;
    const patch = patchBetween(previous?.answer, answer);
    if (!patch) return;
    const [key, tag] = [this.request.key, randomBytes(9).toString("base64url")];
    const step = previous && { fromTag: previous.tag, frame: Buffer.from(framed({ key, tag, patch })) };
    this.version = { tag, answer, step };
  }

  private *answering(engine: Engine, moment: Moment | undefined): Steps<Answer> {
    const { name, query } = this.request;
    try {
      return this.isTimeline ? { view: yield* timelineView(engine, query) } : servedView(engine, name, query, moment);
    } catch (error) {
      return { gone: `Making this view failed, which is a bug in mirrorpath: ${errorMessage(error)}` };
    }
  }
}
