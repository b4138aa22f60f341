import { boundedEvents, ingestEvent, MOST_EVENTS } from "@/lib/ingest/events";
import type { ClusterEvent } from "@/lib/model/events";
import type { ApiClient } from "./api-client";
import { Feed, type FeedOptions } from "./feed";

/** Prunes in batches, so that each new Event costs little. */
function prune(events: Map<string, ClusterEvent>): void {
  if (events.size < 2 * MOST_EVENTS) return;
  const kept = new Set(boundedEvents(events.values()));
  for (const [key, event] of events) if (!kept.has(event)) events.delete(key);
}

/** A cluster's Events. No rule reads them, so neither their changes nor a refusal count as a change of the cluster. */
export class EventFeed {
  private readonly feed: Feed<ClusterEvent>;
  private bounded: ClusterEvent[] | undefined;

  constructor(client: ApiClient, options: FeedOptions<ClusterEvent>) {
    const onChange = (added: ClusterEvent[], removed: ClusterEvent[]): void => {
      this.bounded = undefined;
      options.onChange(added, removed);
    };
    this.feed = new Feed(client, { group: "", plural: "events", trim: ingestEvent, prune }, { ...options, onChange });
  }

  get isLoading(): boolean {
    return this.feed.read.state === "loading";
  }

  /** Undefined unless they are current. */
  get events(): ClusterEvent[] | undefined {
    if (this.feed.read.state !== "read") return undefined;
    return (this.bounded ??= boundedEvents(this.feed.objects.values()));
  }
}
