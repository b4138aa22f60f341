// Feeds SWR's subscriptions from one connection, which is opened again whenever the set of views changes.
import type { SWRSubscriptionOptions } from "swr/subscription";
import { patched, type Json } from "@/lib/stream/patch";
import { HEARTBEAT_MS, type Answer, type Message } from "@/lib/stream/protocol";
import { stayConnected } from "./connection";
import { steadyNow } from "./steady-clock";

/** What SWR holds for a view. SWR may return it later or for the next key, so it names its own key and age. */
export interface DatedAnswer {
  key: string;
  tag: string;
  answer: Answer;
  /** When the data was current, by the viewer's clock, which may differ from the server's. */
  currentAt: number;
}

type Next = SWRSubscriptionOptions<DatedAnswer, Error>["next"];

interface Subscription {
  key: string;
  /** The next patch applies to this answer. */
  answer?: Answer;
  tag?: string;
  published?: DatedAnswer;
  /** Undefined once SWR has unsubscribed. */
  next?: Next;
}

const subscriptions = new Map<string, Subscription>();
let connection: { views: Subscription[]; closer: AbortController } | undefined;
let outage: Error | undefined;

function publish({ next, published }: Subscription): void {
  next?.(null, published);
  if (outage) next?.(outage);
}

function setOutage(error: Error | undefined): void {
  if (!outage === !error) return;
  outage = error;
  subscriptions.forEach(publish);
}

function confirm(view: Subscription, currentAt: number): void {
  const { key, tag, answer, published } = view;
  if (!tag || !answer) return;
  // Skip the render when a heartbeat only repeats the last one.
  if (tag === published?.tag && Math.abs(currentAt - published.currentAt) < HEARTBEAT_MS / 2) return;
  view.published = { key, tag, answer, currentAt };
  publish(view);
}

function receive(views: Subscription[], messages: Message[], lagMs: number): void {
  for (const message of messages) {
    if ("ages" in message) {
      setOutage(undefined);
      for (const [index, view] of views.entries()) {
        const ageMs = message.ages[index];
        if (typeof ageMs === "number") confirm(view, steadyNow() - ageMs - lagMs);
      }
    } else {
      const view = views.find(({ key }) => key === message.key);
      if (view) Object.assign(view, { tag: message.tag, answer: patched(view.answer as Json, message.patch) });
    }
  }
}

/** A hidden tab closes its connection, since a browser has few. */
function reconnect(): void {
  for (const [key, { next }] of subscriptions) if (!next) subscriptions.delete(key);
  const views = document.hidden ? [] : [...subscriptions.values()];
  if (views.length === connection?.views.length && views.every((view) => connection?.views.includes(view))) return;
  connection?.closer.abort();
  connection = { views, closer: new AbortController() };
  if (views.length === 0) return;
  void stayConnected(
    {
      views,
      onMessages: (messages, lagMs) => receive(views, messages, lagMs),
      onLost: () => setOutage(new Error("Cannot reach the mirrorpath server.")),
    },
    connection.closer.signal,
  );
}

/** With `held`, the server sends only what has changed since that answer. */
export function subscribe(key: string, next: Next, held?: DatedAnswer): () => void {
  const view = subscriptions.get(key) ?? { key, tag: held?.tag, answer: held?.answer };
  subscriptions.set(key, Object.assign(view, { next }));
  publish(view);
  document.addEventListener("visibilitychange", reconnect);
  // Wait until every component of this render has subscribed.
  queueMicrotask(reconnect);
  return () => {
    // SWR would keep the value for ever, and show it again in a panel that does not display its age.
    next(null, undefined);
    view.next = undefined;
    queueMicrotask(reconnect);
  };
}
