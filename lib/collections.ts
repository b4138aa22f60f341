/** The empty list that all can share. Nothing may add to it. */
export const NONE: never[] = [];

export function unique<T>(items: Iterable<T>): T[] {
  const all = [...items];
  return all.length < 2 ? all : [...new Set(all)];
}

export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  const all = [...items];
  if (all.length < 2) return all;
  const seen = new Set<unknown>();
  return all.filter((item) => {
    const key = keyOf(item);
    return !seen.has(key) && seen.add(key);
  });
}

/** As `flat`, which like `flatMap` takes several times as long. For what is done once for each object or mirror. */
export function concatenated<T>(lists: Iterable<readonly T[]>): T[] {
  const all: T[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return all;
}

export function sumOf<T>(items: Iterable<T>, valueOf: (item: T) => number): number {
  let sum = 0;
  for (const item of items) sum += valueOf(item);
  return sum;
}

export type NonEmpty<T> = [T, ...T[]];

/** Read-only at every depth. */
export type Immutable<T> = T extends object ? { readonly [Key in keyof T]: Immutable<T[Key]> } : T;

export function isNonEmpty<T>(items: T[]): items is NonEmpty<T> {
  return items.length > 0;
}

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Of items with one key, the last counts. */
export function indexBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T> {
  const index = new Map<K, T>();
  for (const item of items) index.set(keyOf(item), item);
  return index;
}

/** The item, if there is exactly one: two candidates are a doubt, not a match. */
export function only<T>(items: readonly T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

export function present<T>(item: T | undefined | null | false): item is T {
  return item !== undefined && item !== null && item !== false;
}

/** Orders by code point, so that a report does not depend on the machine's locale. */
export function sortBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...items]
    .map((item) => ({ item, key: keyOf(item) }))
    .sort((a, b) => (a.key < b.key ? -1 : a.key > b.key ? 1 : 0))
    .map(({ item }) => item);
}

export function hasSameItems<T>(one: readonly T[], other: readonly T[]): boolean {
  return one.length === other.length && one.every((item, index) => item === other[index]);
}
