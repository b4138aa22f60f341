// What a tab and the server agree on. A view is named by a key such as `mirrors?status=failing`.
import type { Patch } from "./patch";

export const STREAM_ROUTE = "/api/ui/stream";
export const HEARTBEAT_MS = 1000;

/** A view, or why the moment that was asked for cannot be shown. */
export interface Answer<View = unknown> {
  view?: View;
  gone?: string;
}

/** An answer that is sent inside a page. The page's stream continues from its tag. */
export interface FirstAnswer {
  key: string;
  tag: string;
  answer: Answer;
  ageMs: number;
}

/** Patches a view's answer. The first is a `set` of the whole, unless the tab has said that it holds the one before. */
export interface Update {
  key: string;
  /** Names the answer that results. No two processes give the same tag. */
  tag: string;
  patch: Patch;
}

/** Follows every batch of updates, and comes by itself when there are none. */
export interface Heartbeat {
  /** By the server's clock. */
  sentAt: number;
  /** How old the data of each view is, in milliseconds and in the order asked for. Null until it has been made. */
  ages: (number | null)[];
}

export type Message = Update | Heartbeat;

export interface Wanted {
  key: string;
  /** Of the answer that the tab already holds. */
  tag?: string;
}

/** A poll is a stream that ends at its first news or heartbeat, and so gets through a proxy that buffers. */
export function streamUrl(views: Wanted[], isPoll = false): string {
  const search = new URLSearchParams(
    views.flatMap(({ key, tag = "" }) => [
      ["view", key],
      ["tag", tag],
    ]),
  );
  return `${STREAM_ROUTE}?${search.toString()}${isPoll ? "&poll" : ""}`;
}

export function askedOf(search: URLSearchParams): { views: Wanted[]; isPoll: boolean } {
  const tags = search.getAll("tag");
  return { views: search.getAll("view").map((key, index) => ({ key, tag: tags[index] })), isPoll: search.has("poll") };
}

/** As a Server-Sent Event. JSON holds no line break, so no text from a cluster can end one. */
export function framed(message: Message): string {
  return `data: ${JSON.stringify(message)}\n\n`;
}

/** Gives a function that takes a stream's text piece by piece, and returns the messages that each completes. */
export function messageReader(): (text: string) => Message[] {
  let unfinished = "";
  return (text) => {
    const frames = (unfinished + text).split("\n\n");
    unfinished = frames.pop() ?? "";
    return frames.map((frame) => JSON.parse(frame.slice("data: ".length)) as Message);
  };
}
