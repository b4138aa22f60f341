import { present } from "../collections";
import type { ClusterEvent } from "../model/events";
import { isRecord, section, text } from "../model/fields";
import { ALL_KINDS, isClusterScoped, PICKED_KINDS } from "../model/kinds";
import { objectKey, type ClusterObject, type Kind, type ObjectRef } from "../model/objects";
import type { ClusterSnapshot } from "../model/snapshot";
import { boundedEvents, ingestEvent, isEvent } from "./events";
import { ingest, kindOf } from "./ingest";

const storedMarks = section({ namespace: text, uid: text, resourceVersion: text });
/** Only a running cluster has these. */
const RUNTIME_KINDS: Kind[] = ["Pod", "Node", "Endpoints", "EndpointSlice"];

interface Copy {
  object: ClusterObject;
  version: number;
}

/** A manifest may leave its namespace to kubectl. */
function placed(object: ClusterObject): ClusterObject {
  if (object.metadata.namespace !== "" || isClusterScoped(object.kind)) return object;
  return { ...object, metadata: { ...object.metadata, namespace: "default" } } as ClusterObject;
}

/**
 * A cluster from saved objects. A kind with no object among them counts as not read, not as empty. Of two copies of an
 * object the one with the higher resource version counts, or else the later.
 */
export function clusterFromObjects(name: string, raw: Iterable<unknown>): ClusterSnapshot {
  const kinds = new Set<Kind>();
  const searched = new Map<string, ObjectRef>();
  const copies = new Map<string, Copy>();
  const events = new Map<string, ClusterEvent | undefined>();
  let wasStored = false;
  for (const item of raw) {
    if (isEvent(item)) {
      // Two files, or two API groups, can hold the same Event.
      const event = ingestEvent(item);
      events.set(JSON.stringify(event ?? null), event);
    }
    const kind = kindOf(item);
    if (!kind || !isRecord(item)) continue;
    const { namespace, uid, resourceVersion } = storedMarks.parse(item.metadata);
    kinds.add(kind);
    wasStored ||= !!uid || !!resourceVersion || RUNTIME_KINDS.includes(kind) || hasStatus(item);
    if (namespace && PICKED_KINDS.includes(kind)) searched.set(`${kind}/${namespace}`, { kind, namespace, name: "" });
    const kept = ingest(item);
    if (!kept) continue;
    const object = placed(kept);
    const [key, version] = [objectKey(object), Number(resourceVersion) || 0];
    if (version >= (copies.get(key)?.version ?? 0)) copies.set(key, { object, version });
  }
  return {
    name,
    source: "dump",
    ...(!wasStored && { isRendered: true }),
    reads: Object.fromEntries(ALL_KINDS.map((kind) => [kind, { state: kinds.has(kind) ? "read" : "not-in-dump" }])),
    searched: [...searched.values()],
    objects: [...copies.values()].map(({ object }) => object),
    ...(events.size > 0 && { events: boundedEvents([...events.values()].filter(present)) }),
  };
}

/** Generators leave an empty status, or one that holds only empty parts. */
function hasStatus({ status }: Record<string, unknown>): boolean {
  return isRecord(status) && /:(?:"|\d|true)/.test(JSON.stringify(status));
}
