// Reads proxies' metrics within the budget: twice for a command, and without end for a dashboard.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy, present } from "@/lib/collections";
import type { PlannedProxy } from "@/lib/evidence/traffic/plan";
import { qualifiedName } from "@/lib/model/objects";
import type { ProxyReading, TrafficRead } from "@/lib/model/traffic";
import { movedBack } from "../clock-watch";
import type { Source } from "../source";
import { Budget } from "./budget";
import { dueAmong, inOrderOfDiscovery, type Focus } from "./priorities";
import { WatchedProxy } from "./watched-proxy";
import { Ways } from "./ways";

const TIMEOUT_MS = 5000;
const FRESH_FOR_MS = 60_000;
/** Counted from the start of `once`. Both rounds fit the budget's burst, and what comes in between them. */
const ONCE = { callers: 50, farSideAtMs: 700, firstUntilMs: 1900, secondAtMs: 2900, untilMs: 3700, farSide: 18 };

export interface Readings {
  proxies: ProxyReading[];
  trafficReads: TrafficRead[];
}

function workloadKey({ cluster, namespace, workload }: ProxyReading): string {
  return `${cluster}/${namespace}/${workload}`;
}

export class Sampler {
  /** In order of discovery. */
  private proxies: WatchedProxy[] = [];
  private readonly budget: Budget;
  private readonly ways: Ways;
  private readonly running = new Set<AbortController>();

  constructor(
    source: Source,
    isInside: (cluster: string) => boolean,
    private readonly now = (): number => performance.now(),
  ) {
    this.budget = new Budget(now);
    this.ways = new Ways(source, this.budget, now, isInside);
  }

  /** `isFavoured` picks the pods that are likely to be asked about. */
  plan(planned: PlannedProxy[], isFavoured: (proxy: PlannedProxy) => boolean): void {
    // A StatefulSet's pod comes back under its name, with another address.
    const keyOf = ({ cluster, pod }: PlannedProxy): string => `${cluster}/${qualifiedName(pod)}/${pod.status.podIP ?? ""}`;
    const known = new Map(this.proxies.map((proxy) => [keyOf(proxy.planned), proxy]));
    const proxies = planned.map((one) => Object.assign(known.get(keyOf(one)) ?? new WatchedProxy(one, this.now), { planned: one }));
    this.proxies = inOrderOfDiscovery(proxies, (proxy) => isFavoured(proxy.planned));
  }

  /** Starts as many of the due samples as the budget has room for. */
  runDue(focus: Focus): Promise<unknown> {
    return this.sample(dueAmong(this.proxies, focus, this.now()), TIMEOUT_MS);
  }

  /** Returns early if no proxy has a counter for any mirror. */
  async once(): Promise<void> {
    const startedAt = this.now();
    const left = (until: number): number => Math.max(0, Math.round(startedAt + until - this.now()));
    const callers = this.proxies.filter(({ planned, unread, restsUntil }) => planned.mayCall && (!unread || restsUntil <= startedAt)).slice(0, ONCE.callers);
    const first = this.sample(callers, left(ONCE.firstUntilMs));
    await Promise.race([first, sleep(left(ONCE.farSideAtMs), undefined, { ref: false })]);
    // A slow line has brought no caller's counters yet.
    if (!callers.some(({ hasCalled }) => hasCalled.length > 0)) await first;
    const called = new Set(callers.flatMap(({ hasCalled }) => hasCalled));
    const serving = this.proxies.filter(({ planned }) => planned.serves.some((mirror) => called.has(mirror)));
    const farSide = serving
      .filter((proxy) => !callers.includes(proxy))
      .sort((a, b) => Number(b.planned.isGateway) - Number(a.planned.isGateway))
      .slice(0, ONCE.farSide);
    await Promise.all([first, this.sample(farSide, left(ONCE.firstUntilMs))]);
    const again = [...callers, ...farSide].filter(
      (proxy) => proxy.sampledAt >= startedAt && (proxy.hasCalled.length > 0 || serving.includes(proxy)),
    );
    if (again.length === 0) return;
    await sleep(left(ONCE.secondAtMs));
    await this.sample(again, left(ONCE.untilMs));
  }

  readings(): Readings {
    const isFresh = ({ sampledAt }: WatchedProxy): boolean => this.now() - sampledAt <= FRESH_FOR_MS;
    const sampled = this.proxies.filter((proxy) => proxy.reading && isFresh(proxy));
    const calling = new Set(sampled.flatMap(({ reading }) => (reading?.sent.length ? workloadKey(reading) : [])));
    const at = new Date().toISOString();
    return {
      // That a pod made no call matters only to the rate of a workload that does.
      proxies: sampled
        .map(({ reading, planned }) => reading && (planned.serves.length > 0 || calling.has(workloadKey(reading))) && reading)
        .filter(present),
      trafficReads: [...groupBy(this.proxies, ({ planned }) => planned.cluster)].map(([cluster, own]) => {
        const failures = own.map(({ unread }) => unread).filter(present);
        const alike = groupBy(failures, ({ message, permission }) => `${message} ${permission ?? ""}`);
        return {
          cluster,
          source: "proxies",
          pods: own.length,
          sampledPods: own.filter((proxy) => proxy.reading && isFresh(proxy)).length,
          unread: [...alike.values()].map((same) => ({ pods: same.length, reason: same[0].message, permission: same[0].permission })),
          at,
        };
      }),
    };
  }

  moveBack(milliseconds: number): void {
    for (const proxy of this.proxies) proxy.reading &&= movedBack(proxy.reading, milliseconds);
  }

  stop(): void {
    for (const batch of this.running) batch.abort();
  }

  private async sample(proxies: WatchedProxy[], timeoutMs: number): Promise<void> {
    if (proxies.length === 0 || timeoutMs === 0) return;
    const batch = new AbortController();
    setMaxListeners(0, batch.signal);
    const timer = setTimeout(() => batch.abort(), timeoutMs);
    this.running.add(batch);
    const samples: Promise<void>[] = [];
    for (const proxy of proxies) {
      if (!this.budget.take()) break;
      samples.push(proxy.sample(this.ways, this.budget, batch.signal));
    }
    await Promise.all(samples);
    clearTimeout(timer);
    this.running.delete(batch);
  }
}
