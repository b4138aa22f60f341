// A view is the part of a report that one screen shows, whatever the size of the fleet. It is a pure function of a
// moment, so the server and a browser that has opened a snapshot make it alike.
import type { Report } from "../model/report";
import type { Snapshot } from "../model/snapshot";

/** A snapshot with its report: the present, a moment of the history, or a file. */
export interface Moment {
  snapshot: Snapshot;
  report: Report;
  /** False for files and the demo. */
  isLive: boolean;
  /** It comes from the history. */
  isPast: boolean;
}

export type Query = Partial<Record<string, string>>;

/** What every page says about its data. */
export interface ViewBase extends Pick<Report, "takenAt" | "clusters" | "notEvaluated">, Pick<Moment, "isLive"> {
  /** The server adds this to every view that it answers with. */
  isPast?: boolean;
  /** The server adds this while it runs probes. */
  canProbe?: boolean;
  /** The server adds this while incidents cannot be stored where they should be. */
  historyFault?: string;
}

export function baseOf({ report: { takenAt, clusters, notEvaluated }, isLive }: Moment): ViewBase {
  return { takenAt, clusters, notEvaluated, isLive };
}

/** The start of a list that can be too long to send. */
export interface Excerpt<Item> {
  items: Item[];
  total: number;
}

export function firstOf<Item>(items: readonly Item[], most: number): Excerpt<Item> {
  return { items: items.slice(0, most), total: items.length };
}
