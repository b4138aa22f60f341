// Trims, masks and bounds a cluster's Events.
import { groupBy, sortBy } from "../collections";
import { newestFirst, type ClusterEvent } from "../model/events";
import { integer, isRecord, optionalSection, requiredText, section, text } from "../model/fields";
import { groupIn, isKind } from "../model/kinds";
import { keptMessage } from "./event-message";

export const MOST_EVENTS_PER_OBJECT = 10;
export const MOST_EVENTS = 2000;
const LONGEST_WORD = 253;

const word = requiredText.transform((value) => value.slice(0, LONGEST_WORD));
const time = text.transform((value = "") => (isNaN(Date.parse(value)) ? undefined : new Date(value).toISOString()));
const reference = { kind: word, namespace: word, name: word };

/** As a snapshot holds it. */
const keptEvent = section({
  about: section(reference),
  type: word,
  reason: word,
  message: requiredText,
  count: integer.transform((count) => count ?? 1),
  at: time.transform((at) => at ?? ""),
}).transform((event) => ({ ...event, message: keptMessage(event.reason, event.message) }));

/** The core API and events.k8s.io give the same Event under different field names. */
const servedEvent = section({
  metadata: section({ creationTimestamp: text }),
  involvedObject: optionalSection(reference),
  regarding: optionalSection(reference),
  type: text,
  reason: text,
  message: text,
  note: text,
  count: integer,
  deprecatedCount: integer,
  lastTimestamp: text,
  deprecatedLastTimestamp: text,
  eventTime: text,
  series: section({ count: integer, lastObservedTime: text }),
});

export function isEvent(raw: unknown): boolean {
  if (!isRecord(raw) || raw.kind !== "Event") return false;
  return typeof raw.apiVersion !== "string" || ["", "events.k8s.io"].includes(groupIn(raw.apiVersion));
}

/** A ReplicaSet is not read, and its Events alone say why a Deployment has no pods. */
function isOfInterest({ kind }: { kind: string }): boolean {
  return isKind(kind) || kind === "ReplicaSet";
}

/** Trims and masks an Event as Kubernetes serves it, or drops it. */
export function ingestEvent(raw: unknown): ClusterEvent | undefined {
  const event = servedEvent.parse(raw);
  const about = event.involvedObject ?? event.regarding;
  if (!about || !isOfInterest(about)) return undefined;
  const lastSeen = event.series.lastObservedTime ?? event.lastTimestamp ?? event.deprecatedLastTimestamp;
  return keptEvent.parse({
    ...event,
    about,
    message: event.message ?? event.note,
    count: event.series.count ?? event.count ?? event.deprecatedCount,
    at: lastSeen ?? event.eventTime ?? event.metadata.creationTimestamp,
  });
}

/** The newest of each object. Where there are too many, warnings outlast the chatter of a busy cluster. */
export function boundedEvents(events: Iterable<ClusterEvent>): ClusterEvent[] {
  const ranked = (some: Iterable<ClusterEvent>): ClusterEvent[] =>
    sortBy(some, ({ type, at }) => `${Number(type === "Warning")}${at}`).reverse();
  const byObject = groupBy(newestFirst(events), ({ about }) => `${about.kind}/${about.namespace}/${about.name}`);
  return ranked([...byObject.values()].flatMap((own) => own.slice(0, MOST_EVENTS_PER_OBJECT))).slice(0, MOST_EVENTS);
}

/** Takes Events in the form that a snapshot holds. */
export function storedEvents(events: unknown[]): ClusterEvent[] {
  return boundedEvents(events.map(keptEvent.parse).filter(({ about }) => isOfInterest(about)));
}
