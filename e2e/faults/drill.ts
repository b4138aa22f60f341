import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { TestContext } from "vitest";
import type { Report } from "@/lib/model/report";
import { namespace, service } from "../scenarios/manifest";
import { TOKENS } from "../support/api-server";
import { writeKubeconfig, type ContextEntry } from "../support/kubeconfig";
import { startDashboard, type Dashboard } from "../support/programs";
import type { ServerPair } from "../support/server-pair";
import { TcpProxy } from "./tcp-proxy";
import { TlsPassThrough } from "./tls-pass-through";

type Side = "west" | "east";

export const DRILL = { timeout: 300_000 };
/** For a fault that shows only when open watches are renewed, which takes up to half a minute each time. */
export const LONG_DRILL = { ...DRILL, tags: ["slow"] };
/** A credential plugin that hung is left alone for two minutes. */
const PATIENCE_MS = 150_000;
/** Many dashboards are asked at once, so only a wait for a brief state asks often. */
const [OFTEN_MS, SELDOM_MS] = [200, 700];
const MIRROR_LABELS = { "mirror.linkerd.io/mirrored-service": "true", "mirror.linkerd.io/cluster-name": "elsewhere" };
const BEFORE = { edited: [80], deleted: [80] };
const AFTER = { edited: [81], added: [80] };

let drills = 0;

/**
 * One dashboard on west and east, of which one is made to fail. Each drill marks the passing of time with mirrors in
 * a namespace of its own, so that several can share the API servers.
 */
export class Drill {
  readonly namespace = `drill-${++drills}`;
  private readonly other: Side;
  private dashboard: Dashboard;

  constructor(
    private readonly servers: ServerPair,
    private readonly test: TestContext,
    private readonly faulty: Side = "west",
  ) {
    this.other = faulty === "west" ? "east" : "west";
  }

  get server() {
    return this.serverOf(this.faulty);
  }

  file(name: string): string {
    return join(this.servers.folder, `${this.namespace}-${name}`);
  }

  async tcpProxy(): Promise<TcpProxy> {
    const proxy = await new TcpProxy(this.server).start();
    this.test.onTestFinished(proxy.listener.close);
    return proxy;
  }

  async passThrough(options?: Parameters<TlsPassThrough["start"]>[0]): Promise<TlsPassThrough> {
    const front = await new TlsPassThrough(this.server).start(options);
    this.test.onTestFinished(() => front.stop());
    return front;
  }

  async prepare(): Promise<void> {
    for (const side of [this.faulty, this.other]) {
      const { api } = this.serverOf(side);
      await api.create(namespace(this.namespace));
      for (const name of Object.keys(BEFORE)) await api.create(this.mirror(name));
    }
  }

  async open({ cluster = this.server.entry, user = { token: TOKENS.admin } }: Partial<ContextEntry> = {}) {
    const env = writeKubeconfig(this.file("kubeconfig"), {
      [this.faulty]: { cluster, user },
      [this.other]: this.servers.admin(this.serverOf(this.other)),
    });
    // Probes are off: the samples hold addresses that are not ours.
    this.dashboard = await startDashboard(["--probes", "off", "--context", "west", "--context", "east"], env);
    // Only a process that has lived through it all ends with 0.
    this.test.onTestFinished(async () => this.test.expect(await this.dashboard.stop()).toBe(0));
  }

  /** Prepares, opens, and waits until all is well. */
  async start(entry?: Partial<ContextEntry>): Promise<void> {
    await this.prepare();
    await this.open(entry);
    await this.expectCurrent(BEFORE);
  }

  async report(): Promise<Report> {
    return (await this.dashboard.report()) as Report;
  }

  poll<T>(read: (report: Report) => T, interval = SELDOM_MS) {
    return this.test.expect.poll(async () => read(await this.report()), { timeout: PATIENCE_MS, interval });
  }

  clusterIn({ clusters }: Report, side = this.faulty) {
    return clusters.find(({ name }) => name === side);
  }

  /** Adds, edits and deletes a mirror. */
  async change(side = this.faulty): Promise<void> {
    const { api } = this.serverOf(side);
    await api.create(this.mirror("added"));
    await api.patch(this.mirror("edited"), { spec: { ports: [{ port: 81 }] } });
    await api.delete(this.mirror("deleted"));
  }

  /** The faulty cluster is marked, for this reason, and stays so while a change in the other one shows. */
  async expectOutage(cause: RegExp, state = "stale", holdMs = 3000): Promise<void> {
    const { expect } = this.test;
    await this.poll((report) => this.clusterIn(report)).toMatchObject({
      state,
      reads: { Service: state },
      notice: { cause: expect.stringMatching(cause) },
    });
    await this.change(this.other);
    await this.poll((report) => this.marksIn(report, this.other)).toEqual(AFTER);
    const until = performance.now() + holdMs;
    do {
      const report = await this.report();
      expect(this.clusterIn(report).state).toBe(state);
      expect(report.mirrors.filter(({ status }) => ["working", "untested"].includes(status))).toEqual([]);
      expect(["working", "untested"]).not.toContain(report.headline.status);
      expect(JSON.stringify(report)).not.toContain("never-shown");
      await sleep(OFTEN_MS);
    } while (performance.now() < until);
  }

  /** The very first report that calls the cluster current has all that changed meanwhile. */
  async expectRecovery(marks: object = AFTER): Promise<void> {
    let first: Report;
    await this.poll((report) => this.clusterIn((first = report)), OFTEN_MS).toMatchObject({
      reads: { Service: "read" },
    });
    this.test.expect(this.marksIn(first, this.faulty)).toEqual(marks);
    await this.expectCurrent(marks);
    // A list alone could have brought it this far.
    await this.server.api.create(this.mirror("later"));
    await this.expectCurrent({ ...marks, later: [80] });
  }

  async expectCurrent(marks: object = AFTER): Promise<void> {
    await this.poll((report) => ({
      states: report.clusters.map(({ state }) => state),
      unread: Object.entries(this.clusterIn(report).reads).filter(([, state]) => !/^(read|not-served)$/.test(state)),
      status: report.mirrors.find(({ name }) => name === "podinfo-east")?.status,
      marks: this.marksIn(report, this.faulty),
    })).toEqual({ states: ["ready", "ready"], unread: [], status: "untested", marks });
  }

  expectUnchanged(): Promise<void> {
    return this.expectRecovery(BEFORE);
  }

  private marksIn({ mirrors }: Report, side: Side) {
    const own = mirrors.filter(({ cluster, namespace }) => cluster === side && namespace === this.namespace);
    return Object.fromEntries(own.map(({ name, ports }) => [name, ports]));
  }

  private mirror(name: string) {
    return service(this.namespace, name, { ports: [{ port: 80 }] }, { labels: MIRROR_LABELS });
  }

  private serverOf(side: Side) {
    return side === "west" ? this.servers.source : this.servers.target;
  }
}
