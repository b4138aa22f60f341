import { groupBy, uniqueBy } from "@/lib/collections";
import { PICKED_KINDS } from "@/lib/model/kinds";
import { objectKey, type ClusterObject, type Kind } from "@/lib/model/objects";
import type { ClusterSnapshot, Read } from "@/lib/model/snapshot";
import type { ApiClient } from "./api-client";
import type { FeedOptions } from "./feed";
import { ObjectFeed, type Selection } from "./object-feed";
import { Selections } from "./selections";

function isSearch({ searchedName }: Selection): boolean {
  return searchedName !== undefined;
}

/** Old data anywhere makes its kind stale. A refused search, or a group that is not served, takes nothing away. */
function readOf(feeds: ObjectFeed[]): Read | undefined {
  const stale = feeds.find(({ read }) => read.state === "stale");
  if (stale) return stale.read;
  const whole = feeds.filter(({ selection }) => !isSearch(selection));
  const reads = (whole.length > 0 ? whole : feeds).map(({ read }) => read);
  const served = reads.filter(({ state }) => state !== "not-served");
  return served.find(({ state }) => state !== "read") ?? served[0] ?? reads[0];
}

export interface LiveOptions extends Omit<FeedOptions<ClusterObject>, "onChange"> {
  onChange: () => void;
  /** The kinds that may be read. Defaults to all, and to searches for what their objects refer to. */
  kinds?: Kind[];
}

/** The feeds of one cluster. They are independent, so a kind that is refused costs only that kind. */
export class LiveCluster {
  private readonly feeds = new Map<string, ObjectFeed>();
  private readonly selections = new Selections();
  private needsSlices = false;
  private readonly knownObjects = new Map<string, { kinds: Kind[]; objects: ClusterObject[] }>();
  private knownSnapshot: ClusterSnapshot | undefined;

  constructor(
    readonly name: string,
    private readonly client: ApiClient,
    private readonly options: LiveOptions,
  ) {
    this.followWanted();
  }

  get isLoading(): boolean {
    return [...this.feeds.values()].some(({ read }) => read.state === "loading");
  }

  /** The same array, not to be changed, until one of these kinds changes. With no kinds, all. */
  objects(...kinds: Kind[]): ClusterObject[] {
    const known = this.knownObjects.get(kinds.join()) ?? { kinds, objects: this.collect(kinds) };
    this.knownObjects.set(kinds.join(), known);
    return known.objects;
  }

  /** The same object until something changes. */
  snapshot(): ClusterSnapshot {
    const feeds = [...this.feeds.values()];
    return (this.knownSnapshot ??= {
      name: this.name,
      source: "live",
      server: this.client.server,
      reads: Object.fromEntries(
        [...groupBy(feeds, ({ selection }) => selection.kind)].map(([kind, own]) => [kind, readOf(own)]),
      ),
      searched: feeds.flatMap(({ read, selection: { kind, namespace, searchedName: name } }) =>
        ["read", "stale"].includes(read.state) && namespace !== undefined && name !== undefined
          ? [{ kind, namespace, name }]
          : [],
      ),
      objects: this.objects(),
    });
  }

  private collect(kinds: Kind[]): ClusterObject[] {
    const whole: ClusterObject[] = [];
    const picked: ClusterObject[] = [];
    for (const { selection, objects } of this.feeds.values()) {
      if (kinds.length > 0 && !kinds.includes(selection.kind)) continue;
      const into = PICKED_KINDS.includes(selection.kind) ? picked : whole;
      for (const object of objects.values()) into.push(object);
    }
    // Searches can overlap.
    return whole.concat(uniqueBy(picked, objectKey));
  }

  private forgetObjects(kind: Kind): void {
    for (const [key, { kinds }] of this.knownObjects)
      if (kinds.length === 0 || kinds.includes(kind)) this.knownObjects.delete(key);
  }

  private followWanted(): void {
    const { kinds } = this.options;
    const wanted = new Map(
      [...this.selections.wanted, ...(this.needsSlices ? [{ kind: "EndpointSlice" as const }] : [])]
        .filter((selection) => !kinds || (kinds.includes(selection.kind) && !isSearch(selection)))
        .map((selection) => [JSON.stringify(selection), selection]),
    );
    for (const [key, feed] of this.feeds) {
      if (wanted.has(key)) continue;
      feed.stop();
      this.feeds.delete(key);
      this.selections.update([], [...feed.objects.values()]);
      this.forgetObjects(feed.selection.kind);
    }
    for (const [key, selection] of wanted) {
      if (this.feeds.has(key)) continue;
      const feed: ObjectFeed = new ObjectFeed(this.client, selection, {
        ...this.options,
        onChange: (added, removed) => this.changed(feed, added, removed),
      });
      this.feeds.set(key, feed);
    }
  }

  private changed({ selection, read }: ObjectFeed, added: ClusterObject[], removed: ClusterObject[]): void {
    this.knownSnapshot = undefined;
    if (added.length + removed.length > 0) this.forgetObjects(selection.kind);
    // The service mirror writes Endpoints, so their slices are only a fallback.
    const neededSlices = this.needsSlices;
    if (selection.kind === "Endpoints" && read.state === "forbidden") this.needsSlices = true;
    if (selection.kind === "Endpoints" && read.state === "read") this.needsSlices = false;
    if (this.selections.update(added, removed) || neededSlices !== this.needsSlices) this.followWanted();
    this.options.onChange();
  }
}
