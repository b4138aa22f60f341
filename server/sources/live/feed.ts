import { setMaxListeners } from "node:events";
import { KINDS } from "@/lib/model/kinds";
import type { Read } from "@/lib/model/snapshot";
import { errorMessage } from "../../input-error";
import type { ApiClient } from "./api-client";
import { backoff, jittered, pause } from "./backoff";
import { Collection, keyOf, type Raw, type Scope } from "./collection";
import { ReadError } from "./read-error";

/** A watch is authorised only as it opens, and shows that it is alive only by ending, so it is kept short. */
const WATCH_SECONDS = { least: 20, most: 30 };
/** After a failure. When such a watch ends on time, what was missed has arrived. */
const TRIAL_WATCH_SECONDS = 1;
/** If a broken watch resumes within this time, its objects are not marked stale. */
const GRACE_MS = 5000;
/** For what only a person can change: a missing CRD, a role, credentials. */
const POLL_MS = 5000;
const LONGEST_BACKOFF_MS = 15_000;
const MOST_TRIES = 4;

/** What to ask the API server for, and what to keep of it. */
export interface Resource<Item> extends Scope {
  trim: (raw: Raw, apiVersion: string) => Item | undefined;
  /** Is called as items are added, and may delete some. */
  prune?: (items: Map<string, Item>) => void;
  /** If so, any refusal drops what was read. Otherwise that stays, as stale, unless this kind alone is refused. */
  isDispensable?: boolean;
}

export interface FeedOptions<Item> {
  /** False to list once and stop. */
  watch: boolean;
  signal: AbortSignal;
  /** An edit is one of each. Both are empty if only `read` has changed. */
  onChange: (added: Item[], removed: Item[]) => void;
}

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

function asReadError(error: unknown, group: string): ReadError {
  if (!(error instanceof ReadError)) return new ReadError("unreachable", errorMessage(error));
  // Every API server serves the core kinds, so a 404 for one of those comes from something else.
  const isCoreMissing = error.state === "not-served" && group === "";
  return isCoreMissing
    ? new ReadError("unreachable", `${error.message} It does not look like a Kubernetes API server.`)
    : error;
}

/** Keeps one selection of objects current, and says in `read` when it is not. See docs/outages.md. */
export class Feed<Item> {
  read: Read = { state: "loading" };
  objects = new Map<string, Item>();
  private collection: Collection | undefined;
  /** What can go out of date. That a CRD is absent is knowledge too. */
  private knows: "nothing" | "absence" | "objects" = "nothing";
  /** Since the objects were last known to be current. */
  private failures = 0;
  private lastError: ReadError | undefined;
  private grace: NodeJS.Timeout | undefined;
  private readonly life = new AbortController();

  constructor(
    private readonly client: ApiClient,
    private readonly resource: Resource<Item>,
    private readonly options: FeedOptions<Item>,
  ) {
    setMaxListeners(0, this.life.signal);
    options.signal.addEventListener("abort", this.stop);
    if (options.signal.aborted) return;
    client.lossListeners.add(this.lose);
    void this.run();
  }

  readonly stop = (): void => {
    this.options.signal.removeEventListener("abort", this.stop);
    this.client.lossListeners.delete(this.lose);
    this.endGrace();
    this.life.abort();
  };

  private readonly lose = (error: ReadError, since: Date): void => {
    if (this.knows === "nothing") return;
    this.lastError = error;
    this.setStale(since);
  };

  private get isStopped(): boolean {
    return this.life.signal.aborted;
  }

  private async run(): Promise<void> {
    const { watch } = this.options;
    const { signal } = this.life;
    while (!signal.aborted) {
      const waitMs = await this.advance().catch((error: unknown) =>
        this.failed(asReadError(error, this.resource.group)),
      );
      if (!watch && this.read.state !== "loading") break;
      if (watch && this.failures > 0) await this.client.whenAlive(signal);
      if (waitMs > 0) await pause(waitMs, signal);
    }
    this.stop();
  }

  /** Lists if it must, and watches for a while. Resolves to how long to wait before the next round. */
  private async advance(): Promise<number> {
    const collection = await this.servedCollection();
    if (!collection) {
      const { plural, group } = this.resource;
      this.knows = "absence";
      this.setCurrent({ state: "not-served", message: `No version of ${plural}.${group} is served.` }, new Map());
      return jittered(POLL_MS);
    }
    const mustList =
      collection.resourceVersion === undefined || (this.failures > 0 && (await collection.hasGoneBack()));
    if (mustList) await this.list(collection);
    if (!this.options.watch) return 0;
    const { least, most } = WATCH_SECONDS;
    const seconds = this.failures > 0 ? TRIAL_WATCH_SECONDS : Math.round(least + Math.random() * (most - least));
    try {
      await collection.watch(seconds, (raw, isDeleted) => this.apply(raw, isDeleted, collection.apiVersion));
    } catch (error) {
      if (!(error instanceof ReadError) || error.status !== 403) throw error;
      // A role that may list and not watch is served by listing again. If that is refused too, it shows then.
      collection.resourceVersion = undefined;
      if (mustList) this.setCurrent({ state: "read" });
      return mustList ? jittered(POLL_MS) : 0;
    }
    this.setCurrent({ state: "read" });
    return 0;
  }

  /** A CRD may be of any age, and may be upgraded while we run. Only a 404 proves that one in use has gone. */
  private async servedCollection(): Promise<Collection | undefined> {
    const { group, plural, isCustom } = this.resource;
    const inUse = this.collection?.apiVersion;
    const discovered = (): Promise<string | undefined> =>
      this.client.discovery.apiVersionOf(group, plural).catch((error: unknown) => {
        if (inUse === undefined || (error instanceof ReadError && error.connection === "down")) throw error;
        return inUse;
      });
    const apiVersion = isCustom ? await discovered() : group ? `${group}/v1` : "v1";
    if (apiVersion !== undefined && apiVersion !== inUse)
      this.collection = new Collection(this.client, this.resource, apiVersion, this.life.signal);
    if (this.collection && this.knows === "absence") this.knows = "nothing";
    return this.collection;
  }

  private async list(collection: Collection): Promise<void> {
    const objects = new Map<string, Item>();
    await collection.list((items) => {
      for (const item of items) {
        const key = keyOf(item);
        const object = this.resource.trim(item, collection.apiVersion);
        // The history holds each version of an object once, and tells versions apart by identity.
        const known = this.objects.get(key);
        if (object) objects.set(key, known && isSame(known, object) ? known : object);
      }
      this.resource.prune?.(objects);
    });
    // After a broken watch a list is not enough, or a server that never lets us watch would look well.
    if (this.knows === "objects") this.set(this.read, objects);
    else this.setCurrent({ state: "read" }, objects);
    this.knows = "objects";
  }

  private apply(raw: Raw, isDeleted: boolean, apiVersion: string): void {
    const key = keyOf(raw);
    const known = this.objects.get(key);
    // An edit can take from a ConfigMap the last entry for which it was kept.
    const object = isDeleted ? undefined : this.resource.trim(raw, apiVersion);
    if (this.isStopped || isSame(known, object)) return;
    if (object) this.objects.set(key, object);
    else this.objects.delete(key);
    this.resource.prune?.(this.objects);
    this.options.onChange(object ? [object] : [], known ? [known] : []);
  }

  /**
   * A kind that is taken out of the role is no longer read. With the whole role gone, or a server that has yet to load
   * its roles, the old picture is the best there is.
   */
  private async isRefusedAlone(): Promise<boolean> {
    const { plural } = this.resource;
    // Without its Services, or the Links that it has, nothing of a cluster could be shown.
    if (plural === KINDS.Service.plural || (plural === KINDS.Link.plural && this.objects.size > 0)) return false;
    return this.client.get("/api/v1/services?limit=1", { signal: this.life.signal }).then(
      () => true,
      () => false,
    );
  }

  /** Resolves to how long to wait. */
  private async failed(error: ReadError): Promise<number> {
    const isDropped =
      error.state === "forbidden" &&
      this.knows !== "nothing" &&
      (this.resource.isDispensable === true || (await this.isRefusedAlone()));
    if (this.isStopped) return 0;
    const { state, status, connection, retryAfterMs } = error;
    this.failures++;
    this.lastError = error;
    if (status === 404 && this.resource.isCustom) {
      this.collection = undefined;
      this.client.discovery.forget();
    }
    // Listing again is the cure for a watch that cannot go on, and would only burden a server that is down or busy.
    const isStuck = this.failures >= MOST_TRIES && connection !== "down" && status !== 429 && state === "unreachable";
    if (this.collection && (status === 410 || isStuck)) this.collection.resourceVersion = undefined;
    this.report(error, isDropped);
    return retryAfterMs + backoff(this.failures, state === "unreachable" ? LONGEST_BACKOFF_MS : POLL_MS);
  }

  private report(error: ReadError, isDropped: boolean): void {
    const { state, message, status, connection, retryAfterMs } = error;
    const isPassing = status === 410 || status === 429 || connection === "cut";
    const mayWait = isPassing && this.failures < MOST_TRIES && retryAfterMs <= this.client.timeoutMs;
    if (this.knows === "nothing" && mayWait) return;
    const isLost = isDropped || (state === "not-served" && !this.resource.isCustom);
    if (this.knows === "nothing" || isLost) {
      this.knows = "nothing";
      this.endGrace();
      if (this.collection) this.collection.resourceVersion = undefined;
      this.set({ state, message }, new Map());
    } else if (this.read.state === "stale" || connection === "down" || state === "forbidden") {
      this.setStale(new Date());
    } else {
      const since = new Date();
      this.grace ??= setTimeout(() => this.setStale(since), GRACE_MS);
    }
  }

  private setStale(since: Date): void {
    this.endGrace();
    const { state, message } = this.lastError ?? {};
    const failure = state === "forbidden" || state === "unauthorized" ? state : undefined;
    this.set({ state: "stale", failure, message, since: this.read.since ?? since.toISOString() });
  }

  private setCurrent(read: Read, objects?: Map<string, Item>): void {
    this.failures = 0;
    this.endGrace();
    this.set(read, objects);
  }

  private endGrace(): void {
    clearTimeout(this.grace);
    this.grace = undefined;
  }

  private set(read: Read, objects = this.objects): void {
    if (this.isStopped) return;
    const onlyIn = (one: Map<string, Item>, other: Map<string, Item>): Item[] => {
      const items: Item[] = [];
      if (one !== other) for (const [key, item] of one) if (other.get(key) !== item) items.push(item);
      return items;
    };
    const [added, removed] = [onlyIn(objects, this.objects), onlyIn(this.objects, objects)];
    if (added.length + removed.length === 0 && isSame(read, this.read)) return;
    this.read = read;
    this.objects = objects;
    this.options.onChange(added, removed);
  }
}
