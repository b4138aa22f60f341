// The viewer's own names for kubectl contexts, asked for once and kept in the browser.
import { useMemo, useSyncExternalStore } from "react";

const KEY = "mirrorpath.contexts";
const listeners = new Set<() => void>();
let remembered: string | undefined;

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read(): string {
  try {
    return (remembered ??= localStorage.getItem(KEY) ?? "[]");
  } catch {
    return "[]";
  }
}

function parse(stored: string): Map<string, string> {
  try {
    return new Map(JSON.parse(stored) as [string, string][]);
  } catch {
    return new Map();
  }
}

/** Forgets the name when given none. */
export function rememberContext(cluster: string, context: string | undefined): void {
  const contexts = parse(read());
  if (context === undefined) contexts.delete(cluster);
  else contexts.set(cluster, context);
  remembered = JSON.stringify([...contexts]);
  try {
    localStorage.setItem(KEY, remembered);
  } catch {
    // Without storage the name lasts until the page is closed.
  }
  for (const listener of listeners) listener();
}

export function useContexts(): Map<string, string> {
  const stored = useSyncExternalStore(subscribe, read, () => "[]");
  return useMemo(() => parse(stored), [stored]);
}
