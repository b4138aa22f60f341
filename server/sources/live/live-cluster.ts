import { groupBy } from "@/lib/collections";
import { CONFIG_MAP, CREDENTIALS_TYPE, ROOTS_CONFIG_MAP } from "@/lib/linkerd/keys";
import type { ClusterObject, Kind } from "@/lib/model/objects";
import { POLICY_KINDS } from "@/lib/model/policy-objects";
import type { ClusterSnapshot, Read } from "@/lib/model/snapshot";
import type { ApiClient } from "./api-client";
import { Feed, type FeedOptions, type Selection } from "./feed";

const ALWAYS_READ: Selection[] = [
  ...(
    ["Link", "Service", "Endpoints", "Pod", "Deployment", "Node", "Namespace", "Ingress", ...POLICY_KINDS] as const
  ).map((kind) => ({
    kind,
  })),
  ...[CONFIG_MAP, ROOTS_CONFIG_MAP].map((name) => ({
    kind: "ConfigMap" as const,
    fieldSelector: `metadata.name=${name}`,
  })),
];

export interface LiveOptions extends FeedOptions {
  /** The kinds that may be read. Defaults to all. */
  kinds?: Kind[];
}

/** The feeds of one cluster. They are independent, so a kind that is refused costs only that kind. */
export class LiveCluster {
  private readonly feeds = new Map<string, Feed>();

  constructor(
    readonly name: string,
    private readonly client: ApiClient,
    private readonly options: LiveOptions,
  ) {
    for (const selection of ALWAYS_READ) this.follow(selection);
  }

  get isLoading(): boolean {
    return [...this.feeds.values()].some(({ read }) => read.state === "loading");
  }

  objects(...kinds: Kind[]): ClusterObject[] {
    return [...this.feeds.values()]
      .filter(({ selection }) => kinds.length === 0 || kinds.includes(selection.kind))
      .flatMap(({ objects }) => [...objects.values()]);
  }

  snapshot(): ClusterSnapshot {
    const byKind = [...groupBy(this.feeds.values(), ({ selection }) => selection.kind)];
    const reads = byKind.map(([kind, feeds]): [Kind, Read] => [
      kind,
      (feeds.find(({ read }) => read.state !== "read") ?? feeds[0]).read,
    ]);
    return {
      name: this.name,
      source: "live",
      server: this.client.server,
      reads: Object.fromEntries(reads),
      objects: this.objects(),
    };
  }

  private follow(selection: Selection): void {
    const key = JSON.stringify(selection);
    if (this.feeds.has(key) || this.options.kinds?.includes(selection.kind) === false) return;
    const onChange = (): void => {
      this.followUp(feed);
      this.options.onChange();
    };
    const feed: Feed = new Feed(this.client, selection, { ...this.options, onChange });
    this.feeds.set(key, feed);
  }

  private followUp({ selection, read, objects }: Feed): void {
    // The service mirror writes Endpoints, so their slices are only a fallback.
    if (selection.kind === "Endpoints" && read.state === "forbidden") this.follow({ kind: "EndpointSlice" });
    if (selection.kind !== "Link") return;
    // Only the Links' own credentials are asked for, in the Links' own namespaces.
    for (const { metadata } of objects.values()) {
      this.follow({ kind: "Secret", namespace: metadata.namespace, fieldSelector: `type=${CREDENTIALS_TYPE}` });
    }
  }
}
