import { setMaxListeners } from "node:events";
import type { Kind } from "@/lib/model/objects";
import type { ClusterSnapshot } from "@/lib/model/snapshot";
import type { Context } from "./kubeconfig";
import { ApiClient, type Credentials } from "./api-client";
import { EventFeed } from "./event-feed";
import { LiveCluster } from "./live-cluster";
import { PodAgent } from "./pod-agent";
import { PodLogs } from "./pod-logs";

export interface ConnectionOptions {
  watch: boolean;
  readsEvents: boolean;
  timeoutMs: number;
  /** Defaults to all. */
  kinds?: Kind[];
  credentials: (signal: AbortSignal) => Credentials;
  /** Adds facts that the cluster cannot tell, such as the context or Link by which it is reached. */
  describe: (read: ClusterSnapshot) => ClusterSnapshot;
  onChange: () => void;
  onEvents: () => void;
}

/** Everything that is held open to one API server. */
export class Connection {
  readonly client: ApiClient;
  readonly cluster: LiveCluster;
  readonly pods: PodAgent;
  readonly logs: PodLogs;
  private readonly eventFeed: EventFeed | undefined;
  private readonly abort = new AbortController();
  private last: { read: ClusterSnapshot; whole: ClusterSnapshot } | undefined;

  constructor(
    readonly context: Context,
    private readonly options: ConnectionOptions,
  ) {
    const { watch, readsEvents, timeoutMs, kinds, credentials, onChange, onEvents } = options;
    const { signal } = this.abort;
    setMaxListeners(0, signal);
    this.client = new ApiClient(context, credentials(signal), timeoutMs, signal);
    this.pods = new PodAgent(this.client);
    this.logs = new PodLogs(this.client);
    this.cluster = new LiveCluster(context.name, this.client, { watch, signal, kinds, onChange });
    if (readsEvents) this.eventFeed = new EventFeed(this.client, { watch, signal, onChange: onEvents });
  }

  /** A watcher gets its Events later, and need not wait for them. */
  get isLoading(): boolean {
    return this.cluster.isLoading || (!this.options.watch && this.eventFeed?.isLoading === true);
  }

  /** The same object for as long as nothing changes, so that what is derived from it can be kept. */
  snapshot(): ClusterSnapshot {
    const read = this.cluster.snapshot();
    const events = this.eventFeed?.events;
    if (this.last?.read !== read || this.last.whole.events !== events)
      this.last = { read, whole: { ...this.options.describe(read), events } };
    return this.last.whole;
  }

  stop(): void {
    this.abort.abort();
    this.pods.destroy();
  }
}
