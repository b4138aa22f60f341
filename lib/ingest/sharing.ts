// The pods of a workload, and the mirrors of a Link, are nearly alike. Holding their equal parts once saves most of a
// snapshot's memory, and lets what is worked out from such a part be memoized for all. So no part may ever be altered.
import { hasSameItems, NONE, present } from "../collections";
import { CLUSTER_NAME } from "../model/linkerd-keys";
import { isRecord } from "../model/fields";
import type { ClusterObject } from "../model/objects";

type Parts = Record<string, unknown>;

const MOST_FAMILIES = 10_000;
const lastOfFamily = new Map<string, ClusterObject>();

function sharedList(list: unknown[], model: unknown): unknown[] {
  if (list.length === 0) return NONE;
  const models = Array.isArray(model) ? (model as unknown[]) : NONE;
  // `map` also sheds the spare room that `filter` leaves in a list.
  const items = list.map((item, index) => shared(item, models[index]));
  return hasSameItems(items, models) ? models : items;
}

function sharedRecord(record: Parts, model: unknown): Parts {
  const models = isRecord(model) ? model : {};
  const modelKeys = Object.keys(models);
  let isSame = models === model;
  let count = 0;
  for (const key in record) {
    const theirs = models[key];
    const part = shared(record[key], theirs);
    record[key] = part;
    isSame &&= part === theirs && key === modelKeys[count++];
  }
  return isSame && count === modelKeys.length ? models : record;
}

function shared(value: unknown, model: unknown): unknown {
  if (value === model) return model;
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? sharedList(value, model) : sharedRecord(value as Parts, model);
}

/** The objects that one is likeliest to resemble, the closest first. */
function familiesOf(object: ClusterObject): string[] {
  if (object.kind !== "Pod") return [`${object.kind} ${object.metadata.labels?.[CLUSTER_NAME] ?? ""}`];
  const { metadata } = object;
  const { containers, initContainers } = object.spec;
  return [
    `Pod ${metadata.namespace}/${metadata.ownerReferences[0]?.name ?? ""}`,
    // Meshed pods have their sidecars in common.
    `Pod ${containers.length}+${initContainers.length}`,
  ];
}

/** Takes an object that nothing else refers to, and replaces its parts with the equal ones of an earlier object. */
export function withSharedParts(object: ClusterObject): ClusterObject {
  const families = familiesOf(object);
  sharedRecord(object, families.map((family) => lastOfFamily.get(family)).find(present));
  if (lastOfFamily.size >= MOST_FAMILIES) lastOfFamily.clear();
  for (const family of families) lastOfFamily.set(family, object);
  return object;
}
