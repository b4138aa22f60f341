// What changed before a snapshot, of all that a verdict rests on.
import { groupBy, indexBy, sortBy, uniqueBy, type NonEmpty } from "../collections";
import type { Changes, FieldChange } from "../model/changes";
import { ALL_KINDS } from "../model/kinds";
import { objectKey, refOf, type ClusterObject } from "../model/objects";
import type { Report } from "../model/report";
import type { ClusterSnapshot, Snapshot } from "../model/snapshot";
import { mapInSteps, type Steps } from "../steps";
import { listed } from "../text";
import { diagnosing } from "../verdict/diagnose";
import { fieldChanges } from "./field-changes";
import { inFocus, type Focus } from "./focus";
import { CLOSENESS, ObjectsRead, type Closeness } from "./objects-read";
import { surroundingsIn } from "./surroundings";

const MOST_FIELDS = 30;
/** The search for the changes that matter runs the rules at most this often. */
const MOST_TRIALS = 12;

interface Replacement {
  cluster: string;
  /** The new one, or the old one if it was deleted. */
  object: ClusterObject;
  old: ClusterObject | undefined;
  now: ClusterObject | undefined;
}

function pairsOf(before: Snapshot, after: Snapshot): [old: ClusterSnapshot, now: ClusterSnapshot][] {
  return after.clusters.flatMap((now) => {
    const old = before.clusters.find(({ name }) => name === now.name);
    return old ? [[old, now]] : [];
  });
}

/** A kind that was not read is left out, so that a gap in reading is not taken for a deletion. */
function replacements(old: ClusterSnapshot, now: ClusterSnapshot): Replacement[] {
  const isRead = ({ kind }: ClusterObject): boolean =>
    [old, now].every(({ reads }) => ["read", "stale", "not-served"].includes(reads[kind]?.state ?? ""));
  const onlyIn = (own: ClusterSnapshot, other: ClusterSnapshot): Map<string, ClusterObject> => {
    const shared = new Set(other.objects);
    return indexBy(
      own.objects.filter((object) => !shared.has(object) && isRead(object)),
      objectKey,
    );
  };
  const [gone, come] = [onlyIn(old, now), onlyIn(now, old)];
  return [...new Map([...gone, ...come])]
    .map(([key, object]) => ({ cluster: now.name, object, old: gone.get(key), now: come.get(key) }))
    .filter((one) => one.object.kind !== "Lease" && fieldsOf(one).length > 0);
}

function fieldsOf({ cluster, object, old, now }: Replacement): FieldChange[] {
  return fieldChanges({ cluster, ...refOf(object) }, old, now);
}

function readingChanges(old: ClusterSnapshot, now: ClusterSnapshot): FieldChange[] {
  const states = ALL_KINDS.map((kind) => ({
    kind,
    before: old.reads[kind]?.state ?? null,
    after: now.reads[kind]?.state ?? null,
  })).filter(({ before, after }) => before && after && before !== after);
  return [...groupBy(states, ({ before, after }) => [before, after].join()).values()].map((alike) => ({
    object: { cluster: now.name, kind: "Cluster", namespace: "", name: now.name },
    field: `reading of ${listed(alike.map(({ kind }) => kind))}`,
    before: alike[0].before,
    after: alike[0].after,
  }));
}

function undone(snapshot: Snapshot, changed: Replacement[]): Snapshot {
  const clusters = snapshot.clusters.map((cluster) => {
    const own = changed.filter((one) => one.cluster === cluster.name);
    const added = new Set(own.map(({ now }) => now));
    const objects = [...cluster.objects.filter((one) => !added.has(one)), ...own.flatMap(({ old }) => old ?? [])];
    return own.length > 0 ? { ...cluster, objects } : cluster;
  });
  return { ...snapshot, clusters };
}

function verdictOn(report: Report, focus: Focus): string {
  const { mirrors, findings } = inFocus(report, focus);
  return JSON.stringify([mirrors.map(({ status }) => status), findings.map(({ id, severity }) => [id, severity])]);
}

/** Rules read further than any list of objects says. So other changes are undone, to see whether the verdict stays. */
function decisive(others: Replacement[], after: Snapshot, report: Report, focus: Focus): Steps<Replacement[]> {
  const verdict = verdictOn(report, focus);
  let trials = 0;
  function* among(some: Replacement[]): Steps<Replacement[]> {
    if (some.length === 0 || ++trials > MOST_TRIALS) return some;
    if (verdictOn(yield* diagnosing(undone(after, some)), focus) === verdict) return [];
    const middle = Math.floor(some.length / 2);
    const found = middle > 0 ? [...(yield* among(some.slice(0, middle))), ...(yield* among(some.slice(middle)))] : [];
    return found.length > 0 ? found : some;
  }
  return among(others);
}

function isControllersWork({ object, field }: FieldChange): boolean {
  return ["Endpoints", "EndpointSlice", "Pod", "Node"].includes(object.kind) || field.startsWith("status");
}

/**
 * `earlier` has the latest first, so that an object which was made and then edited or deleted shows its last change
 * too. What someone wrote comes before what controllers made of it, and otherwise the latest comes first.
 */
export function* changesSince(earlier: NonEmpty<Snapshot>, latest: Snapshot, focus: Focus): Steps<Changes> {
  const near = surroundingsIn([...earlier, latest], focus);
  const [befores, after] = [yield* mapInSteps(earlier, near), near(latest)];
  const report = yield* diagnosing(after);
  const read = new ObjectsRead(focus);
  read.add(after, report);
  for (const before of befores) read.add(before, yield* diagnosing(before));

  const changed = yield* mapInSteps(befores, (before) =>
    pairsOf(before, after).flatMap(([old, now]) => replacements(old, now)),
  );
  const closenessOf = ({ cluster, object }: Replacement): Closeness | undefined => read.closenessOf(cluster, object);
  const others = uniqueBy(
    changed.flat().filter((one) => !closenessOf(one)),
    ({ cluster, object }) => `${cluster} ${objectKey(object)}`,
  );
  const objects = [
    ...(yield* decisive(others, after, report, focus)),
    ...changed.flatMap((some) => CLOSENESS.flatMap((wanted) => some.filter((one) => closenessOf(one) === wanted))),
  ];
  const readings = befores
    .flatMap((before) => pairsOf(before, after))
    .flatMap(([old, now]) => (read.clusters.has(now.name) ? readingChanges(old, now) : []));
  const fields = uniqueBy(
    [...readings, ...sortBy(objects.flatMap(fieldsOf), (change) => String(Number(isControllersWork(change))))],
    ({ object, field }) => JSON.stringify([object, field]),
  );
  return {
    since: (earlier.at(-1) ?? earlier[0]).takenAt,
    until: latest.takenAt,
    fields: fields.slice(0, MOST_FIELDS),
    omitted: Math.max(0, fields.length - MOST_FIELDS),
  };
}
