import { unique } from "../collections";
import type { FieldChange } from "../model/changes";
import { REMOTE_RESOURCE_VERSION } from "../model/linkerd-keys";
import { isRecord } from "../model/fields";
import type { ClusterObject } from "../model/objects";

/** These change by themselves, or with every other change. A Link's lists are about all its mirrors. */
const NOISE = [
  "resourceVersion",
  REMOTE_RESOURCE_VERSION,
  "changedAt",
  "lastTransitionTime",
  "mirrorServices",
  "federatedServices",
];
const LONGEST_VALUE = 160;

type Difference = [field: string, before: unknown, after: unknown];

/** Items that all have names of their own are matched by name, so that one insertion is one change. */
function itemsOf(list: unknown[]): Map<string, unknown> {
  const named = new Map(
    list.flatMap((item) => {
      const name = isRecord(item) && (item.name ?? item.type ?? item.ip);
      return typeof name === "string" ? [[name, item]] : [];
    }),
  );
  return named.size === list.length ? named : new Map(list.map((item, index) => [String(index), item]));
}

function* differences(field: string, before: unknown, after: unknown): Generator<Difference> {
  if (before === after) return;
  if (Array.isArray(before) && Array.isArray(after)) {
    const [old, now] = [itemsOf(before), itemsOf(after)];
    for (const key of unique([...old.keys(), ...now.keys()]))
      yield* differences(`${field}[${key}]`, old.get(key), now.get(key));
    return;
  }
  // A first label or annotation brings its map with it, and is named all the same.
  const isMap = /\.(?:labels|annotations)$/.test(field);
  const [old, now] = isMap ? [before ?? {}, after ?? {}] : [before, after];
  if (!isRecord(old) || !isRecord(now)) {
    yield [field, before, after];
    return;
  }
  for (const key of unique([...Object.keys(old), ...Object.keys(now)])) {
    const inner = /^\w+$/.test(key) ? `${field}${field && "."}${key}` : `${field}["${key}"]`;
    if (!NOISE.includes(key)) yield* differences(inner, old[key], now[key]);
  }
}

function textOf(value: unknown): string | null {
  if (value === undefined) return null;
  return typeof value === "string" && value !== "" ? value : JSON.stringify(value);
}

/** Long values, such as certificates, are shown from just before where they part. */
function excerpts(before: string | null, after: string | null): Pick<FieldChange, "before" | "after"> {
  let shared = 0;
  while (before?.[shared] !== undefined && before[shared] === after?.[shared]) shared++;
  const start = shared > LONGEST_VALUE / 2 ? shared - LONGEST_VALUE / 4 : 0;
  const excerpt = (text: string | null): string | null =>
    text &&
    `${start > 0 ? "…" : ""}${text.slice(start, start + LONGEST_VALUE)}${text.length > start + LONGEST_VALUE ? "…" : ""}`;
  return { before: excerpt(before), after: excerpt(after) };
}

/** The fields in which two versions of an object differ. Undefined is an object that was not there. */
export function fieldChanges(
  object: FieldChange["object"],
  old: ClusterObject | undefined,
  now: ClusterObject | undefined,
): FieldChange[] {
  if (!old || !now) return [{ object, field: "", before: old ? "present" : null, after: now ? "present" : null }];
  return [...differences("", old, now)].map(([field, was, is]) => ({
    object,
    field,
    ...excerpts(textOf(was), textOf(is)),
  }));
}
