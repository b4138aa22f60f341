// The views that this tab shows. They share one connection, which is made anew when they change.
import { patched, type Json } from "@/lib/stream/patch";
import { HEARTBEAT_MS, type Answer, type Message } from "@/lib/stream/protocol";
import { stayConnected } from "./connection";

export interface Live<View> extends Answer<View> {
  /** When the data was current, by the viewer's clock, which may differ from the server's. */
  currentAt?: number;
  isDisconnected: boolean;
}

interface Entry {
  key: string;
  tag?: string;
  answer?: Json;
  live: Live<unknown>;
  listeners: Set<() => void>;
}

export const NOTHING_YET: Live<never> = { isDisconnected: false };

const entries = new Map<string, Entry>();
let connection: { entries: Entry[]; closer: AbortController } | undefined;
let isDisconnected = false;

function show(entry: Entry, currentAt = entry.live.currentAt): void {
  const { view, gone } = (entry.answer ?? {}) as Answer;
  const { live } = entry;
  // A heartbeat that says what the last one said draws nothing.
  const isAsOld = Math.abs((currentAt ?? 0) - (live.currentAt ?? 0)) < HEARTBEAT_MS / 2;
  if (view === live.view && gone === live.gone && isDisconnected === live.isDisconnected && isAsOld) return;
  entry.live = { view, gone, currentAt, isDisconnected };
  for (const listener of entry.listeners) listener();
}

function receive(asked: Entry[], messages: Message[], lagMs: number): void {
  for (const message of messages) {
    if ("ages" in message) {
      isDisconnected = false;
      for (const [index, entry] of asked.entries()) {
        const age = message.ages[index] ?? undefined;
        show(entry, age === undefined ? undefined : Date.now() - age - lagMs);
      }
    } else {
      const entry = asked.find(({ key }) => key === message.key);
      if (entry) Object.assign(entry, { tag: message.tag, answer: patched(entry.answer, message.patch) });
    }
  }
}

function lose(): void {
  isDisconnected = true;
  for (const entry of entries.values()) show(entry);
}

/** A hidden tab lets go of its connection, since a browser has few. */
function reconnect(): void {
  for (const [key, { listeners }] of entries) if (listeners.size === 0) entries.delete(key);
  const asked = document.hidden ? [] : [...entries.values()];
  if (asked.length === connection?.entries.length && asked.every((one) => connection?.entries.includes(one))) return;
  connection?.closer.abort();
  connection = { entries: asked, closer: new AbortController() };
  if (asked.length === 0) return;
  void stayConnected(
    { wanted: () => asked, onMessages: (messages, lagMs) => receive(asked, messages, lagMs), onLost: lose },
    connection.closer.signal,
  );
}

export function subscribe(key: string, listener: () => void): () => void {
  const entry = entries.get(key) ?? { key, live: { isDisconnected }, listeners: new Set() };
  entries.set(key, entry);
  entry.listeners.add(listener);
  document.addEventListener("visibilitychange", reconnect);
  // Once all components of a render have said what they need.
  queueMicrotask(reconnect);
  return () => {
    entry.listeners.delete(listener);
    queueMicrotask(reconnect);
  };
}

export function liveView(key: string): Live<unknown> {
  return entries.get(key)?.live ?? NOTHING_YET;
}
