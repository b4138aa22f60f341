import { setImmediate as nextTurn } from "node:timers/promises";
import type { KindInfo } from "@/lib/model/kinds";
import { isRecord } from "@/lib/model/fields";
import type { ApiClient } from "./api-client";
import { notKubernetes, refused } from "./api-errors";
import { ReadError } from "./read-error";

const PAGE_ITEMS = { first: 500, least: 100, most: 2000 };
/** A page is held as bytes, as text and as objects at once, and a pod is ten times the size of a Service. */
const PAGE_BYTES = 2 ** 21;
/** Half a million objects at the least. A cache in front of a server can give the same page for ever. */
const MOST_PAGES = 5000;
/** How long after its time is up a watch may still be open, before it is taken for dead. */
const WATCH_OVERRUN_MS = 5000;

export type Raw = Record<string, unknown>;

export interface Scope extends KindInfo {
  namespace?: string;
  fieldSelector?: string;
}

function metadataField({ metadata }: Raw, field: string): string | undefined {
  const value = isRecord(metadata) ? metadata[field] : undefined;
  return typeof value === "string" ? value : undefined;
}

export function keyOf(raw: Raw): string {
  // Joining makes a flat string, where + would keep both halves alive.
  return [metadataField(raw, "namespace"), metadataField(raw, "name")].join("/");
}

function pageSizeFor(items: unknown[]): number {
  const sample = items.slice(-3);
  if (sample.length === 0) return PAGE_ITEMS.first;
  const fitting = Math.round((PAGE_BYTES * sample.length) / JSON.stringify(sample).length);
  return Math.min(PAGE_ITEMS.most, Math.max(PAGE_ITEMS.least, fitting));
}

/** The list and watch requests for one selection of objects in one API version, and our place in its history. */
export class Collection {
  /** Undefined when there is no place to watch from. */
  resourceVersion: string | undefined;

  constructor(
    private readonly client: ApiClient,
    private readonly scope: Scope,
    readonly apiVersion: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Holds two pages at most: the server makes the next while the caller works on this one. */
  async list(take: (items: Raw[]) => void): Promise<void> {
    this.resourceVersion = undefined;
    let coming = this.page(PAGE_ITEMS.first);
    for (let count = 1; ; count++) {
      const page = await coming;
      if (!Array.isArray(page.items)) throw notKubernetes(this.client.name);
      const token = metadataField(page, "continue");
      if (token && count === MOST_PAGES)
        throw new ReadError("unreachable", `${this.client.name} sent a list that did not end after ${count} pages.`);
      if (token) {
        coming = this.page(pageSizeFor(page.items), token);
        coming.catch(() => undefined);
        await nextTurn();
      }
      take(page.items.filter(isRecord));
      if (token) continue;
      this.resourceVersion = metadataField(page, "resourceVersion") ?? "";
      return;
    }
  }

  /** Resolves when the server ends the watch in good order. */
  async watch(seconds: number, take: (raw: Raw, isDeleted: boolean) => void): Promise<void> {
    const { client, signal, resourceVersion } = this;
    const url = this.url({ watch: "true", resourceVersion, allowWatchBookmarks: "true", timeoutSeconds: `${seconds}` });
    const startedAt = performance.now();
    for await (const { type, object } of client.stream(url, { signal, silenceMs: seconds * 1000 + WATCH_OVERRUN_MS })) {
      if (!isRecord(object)) throw notKubernetes(client.name);
      if (type === "ERROR") throw refused(client.name, Number(object.code), object);
      if (type !== "BOOKMARK") take(object, type === "DELETED");
      this.resourceVersion = metadataField(object, "resourceVersion") ?? this.resourceVersion;
    }
    if (performance.now() - startedAt < 900)
      throw new ReadError("unreachable", `${client.name} closes watches as soon as they start.`, { connection: "cut" });
  }

  /** A server restored from a backup accepts a watch from a version in its future, and then says nothing. */
  async hasGoneBack(): Promise<boolean> {
    return Number(metadataField(await this.page(1), "resourceVersion")) < Number(this.resourceVersion);
  }

  private page(limit: number, token?: string): Promise<Raw> {
    return this.client.get(this.url({ limit: String(limit), continue: token }), { signal: this.signal });
  }

  private url(query: Record<string, string | undefined>): string {
    const { plural, namespace, fieldSelector } = this.scope;
    const parameters = new URLSearchParams();
    for (const [key, value] of Object.entries({ fieldSelector, ...query })) if (value) parameters.set(key, value);
    const within = namespace === undefined ? "" : `/namespaces/${encodeURIComponent(namespace)}`;
    return `/${this.apiVersion === "v1" ? "api" : "apis"}/${this.apiVersion}${within}/${plural}?${parameters.toString()}`;
  }
}
