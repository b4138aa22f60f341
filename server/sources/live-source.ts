import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import type { ClusterObject, Pod } from "@/lib/model/objects";
import { snapshotOf, type Access, type ClusterSnapshot, type Snapshot } from "@/lib/model/snapshot";
import { warn } from "../warn";
import { errorMessage } from "../input-error";
import { FarSide, type FarSideOptions } from "./far-side/far-side";
import type { Context, UserEntry } from "./live/kubeconfig";
import { MetricsRefusal, type MetricsRequest, type PodCall, type Source } from "../source";
import { Connection } from "./live/connection";
import { KubeconfigCredentials } from "./live/credentials";
import { openMetrics } from "./live/proxy-metrics";
import { linkedContexts } from "./linked-contexts";

const FAR_SIDE_INTERVAL_MS = 1000;
const KUBECONFIG_INTERVAL_MS = 3000;

export interface LiveSourceOptions {
  contexts: Context[];
  /** How many of the first contexts have their Links followed. */
  callerCount: number;
  /** Contexts to read as well, if they match one of those Links. */
  candidates: Context[];
  /** The contexts as the kubeconfig has them now. It throws while a file is being rewritten. */
  reload?: () => { all: Context[]; candidates: Context[] };
  accessTo: (context: Context) => Access | undefined;
  farSide?: Pick<FarSideOptions, "linkCredentials" | "targetFiles" | "members">;
  /** Dumps that stand beside the live clusters. */
  saved: ClusterSnapshot[];
  targets: Record<string, string>;
  watch: boolean;
  readsEvents: boolean;
  timeoutMs: number;
}

/** Any number of live clusters, each read on its own so that none holds up another. */
export class LiveSource implements Source {
  readonly isLive = true;
  revision = 0;
  private readonly connections: Connection[] = [];
  private readonly changes = new EventEmitter();
  private readonly listeners = {
    onChange: (): void => this.changed(),
    onEvents: (): void => void this.changes.emit("change"),
  };
  private readonly signIns = new Map<string, { user: UserEntry; credentials: KubeconfigCredentials }>();
  private readonly timers: NodeJS.Timeout[] = [];
  private farSide: FarSide | undefined;
  private candidates: Context[];
  private linking: ClusterObject[] = [];
  private isStopped = false;
  private hasWarned = false;

  constructor(private readonly options: LiveSourceOptions) {
    this.candidates = options.candidates;
    for (const context of options.contexts) this.read(context);
    this.openFarSide();
    if (!options.watch) return;
    if (options.farSide) this.timers.push(setInterval(() => this.updateFarSide(), FAR_SIDE_INTERVAL_MS).unref());
    if (options.reload) this.timers.push(setInterval(() => this.followKubeconfig(), KUBECONFIG_INTERVAL_MS).unref());
  }

  snapshot(): Snapshot {
    const { saved, targets } = this.options;
    const live = [...this.connections, ...(this.farSide?.targets ?? [])].map((cluster) => cluster.snapshot());
    return snapshotOf([...live, ...saved], new Date().toISOString(), { targets });
  }

  async settled(): Promise<void> {
    const isLoading = (): boolean => [...this.connections, this.farSide].some((one) => one?.isLoading);
    // Links lead to Secrets, and those to further clusters.
    do {
      while (isLoading()) await once(this.changes, "change");
      if (!this.isStopped) this.farSide?.update(this.connections);
    } while (isLoading());
  }

  callPod(cluster: string, pod: Pod, call: PodCall): Promise<string> {
    return this.connectionTo(cluster)?.pods.call(pod, call) ?? Promise.reject(new Error(`${cluster} is not live.`));
  }

  openMetrics(cluster: string, pod: Pod, request: MetricsRequest): Promise<AsyncIterable<Buffer>> {
    const connection = this.connectionTo(cluster);
    return connection ? openMetrics(connection, pod, request) : Promise.reject(new MetricsRefusal("credentials"));
  }

  readLog(cluster: string, pod: Pod, container: string, seconds: number): Promise<string> {
    const connection = this.connectionTo(cluster);
    return connection?.logs.read(pod, container, seconds) ?? Promise.reject(new Error(`${cluster} is not live.`));
  }

  loseWatches(since: Date): void {
    const far = this.farSide?.targets.map(({ connection }) => connection) ?? [];
    for (const connection of [...this.connections, ...far]) connection?.client.loseWatches(since);
  }

  stop(): void {
    this.isStopped = true;
    this.timers.forEach(clearInterval);
    this.farSide?.stop();
    for (const connection of this.connections) connection.stop();
  }

  /** A Link's credentials are not tried on port-forwards, metrics and logs. */
  private connectionTo(cluster: string): Connection | undefined {
    const far = this.farSide?.targets.find(({ wanted }) => wanted.name === cluster && wanted.credentials !== "link");
    return far?.connection ?? this.connections.find(({ context }) => context.name === cluster);
  }

  private read(context: Context): void {
    if (!this.connectionTo(context.name)) this.connections.push(this.connect(context));
  }

  private connect(context: Context): Connection {
    const { watch, readsEvents, timeoutMs, accessTo } = this.options;
    const access = accessTo(context);
    const signIn = (signal: AbortSignal): KubeconfigCredentials => {
      const credentials = new KubeconfigCredentials(context, timeoutMs, signal);
      this.signIns.set(context.name, { user: context.user, credentials });
      return credentials;
    };
    return new Connection(context, {
      watch,
      readsEvents,
      timeoutMs,
      credentials: signIn,
      describe: (read) => ({ ...read, access }),
      ...this.listeners,
    });
  }

  private openFarSide(): void {
    const { options } = this;
    if (!options.farSide) return;
    this.farSide?.stop();
    const callers = this.connections.slice(0, options.contexts.length);
    const farSide = new FarSide(callers, { ...options, ...options.farSide, ...this.listeners });
    farSide.update(this.connections);
    this.farSide = farSide;
  }

  private followKubeconfig(): void {
    let reloaded;
    try {
      reloaded = this.options.reload?.();
    } catch {
      // The file may be half-way through being rewritten.
    }
    if (!reloaded) return;
    for (const context of reloaded.all) this.follow(context);
    if (isDeepStrictEqual(reloaded.candidates, this.candidates)) return;
    this.candidates = reloaded.candidates;
    this.linking = [];
    this.changed();
  }

  /** Another address may be another cluster, so nothing is kept of the old one. A context that is removed is read on. */
  private follow(context: Context): void {
    const index = this.connections.findIndex((one) => one.context.name === context.name);
    const [connection, signIn] = [this.connections[index], this.signIns.get(context.name)];
    if (!connection || !signIn || !context.cluster) return;
    if (!isDeepStrictEqual(context.cluster, connection.context.cluster)) {
      connection.stop();
      this.connections[index] = this.connect(context);
      if (index < this.options.contexts.length) this.openFarSide();
      this.changed();
    } else if (!isDeepStrictEqual(context.user, signIn.user)) {
      signIn.user = context.user;
      signIn.credentials.replace(context.user);
    }
  }

  /** What is thrown in a timer would end the process. */
  private updateFarSide(): void {
    try {
      this.farSide?.update(this.connections);
    } catch (error) {
      if (!this.hasWarned) warn(`Following the targets failed, which is a bug in mirrorpath: ${errorMessage(error)}`);
      this.hasWarned = true;
    }
  }

  private readLinkedContexts(): void {
    const { candidates } = this;
    if (candidates.length === 0) return;
    const callers = this.connections.slice(0, this.options.callerCount);
    const ofEach = callers.map(({ cluster }) => cluster.objects("Link", "Secret"));
    const objects = ofEach.flat();
    if (objects.length === this.linking.length && objects.every((one, index) => one === this.linking[index])) return;
    this.linking = objects;
    const count = this.connections.length;
    for (const context of ofEach.flatMap((own) => linkedContexts(own, candidates, this.options.targets)))
      this.read(context);
    // A new context may take the name of a target.
    if (this.connections.length > count) this.farSide?.update(this.connections);
  }

  private changed(): void {
    if (!this.isStopped) this.readLinkedContexts();
    this.revision++;
    this.changes.emit("change");
  }
}
