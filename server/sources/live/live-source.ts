import { EventEmitter, once, setMaxListeners } from "node:events";
import { snapshotOf, type Access, type ClusterSnapshot, type Snapshot } from "@/lib/model/snapshot";
import type { Context } from "../kubeconfig";
import type { Source } from "../source";
import { linkedContexts } from "./linked-contexts";
import { LiveCluster } from "./live-cluster";

export interface LiveSourceOptions {
  contexts: Context[];
  /** Contexts to read as well, if they match a Link of the first. */
  candidates: Context[];
  accessTo: (context: Context) => Access | undefined;
  /** Dumps that stand beside the live clusters. */
  saved: ClusterSnapshot[];
  targets: Record<string, string>;
  watch: boolean;
  timeoutMs: number;
}

/** Any number of live clusters, each read on its own so that none holds up another. */
export class LiveSource implements Source {
  readonly isLive = true;
  revision = 0;
  private readonly clusters: LiveCluster[] = [];
  private readonly abort = new AbortController();
  private readonly changes = new EventEmitter();

  constructor(private readonly options: LiveSourceOptions) {
    setMaxListeners(0, this.abort.signal);
    for (const context of options.contexts) this.read(context);
  }

  snapshot(): Snapshot {
    const { saved, targets } = this.options;
    return snapshotOf([...this.clusters.map((cluster) => cluster.snapshot()), ...saved], new Date().toISOString(), {
      targets,
    });
  }

  async settled(): Promise<void> {
    while (this.clusters.some(({ isLoading }) => isLoading)) await once(this.changes, "change");
  }

  stop(): void {
    this.abort.abort();
  }

  private read(context: Context): void {
    if (this.clusters.some((cluster) => cluster.context.name === context.name)) return;
    const { watch, timeoutMs, accessTo } = this.options;
    const onChange = (): void => this.changed();
    this.clusters.push(
      new LiveCluster(context, accessTo(context), { watch, timeoutMs, signal: this.abort.signal, onChange }),
    );
  }

  private changed(): void {
    const { candidates, targets } = this.options;
    const objects = this.clusters[0]?.objects("Link", "Secret") ?? [];
    for (const context of linkedContexts(objects, candidates, targets)) this.read(context);
    this.revision++;
    this.changes.emit("change");
  }
}
