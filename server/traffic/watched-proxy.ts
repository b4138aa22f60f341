// What is known of one pod's proxy, and how it is read.
import { once } from "node:events";
import { mirrorKey, type PlannedProxy } from "@/lib/evidence/traffic/plan";
import { troubledCalls } from "@/lib/evidence/traffic/outcomes";
import type { ProxyReading } from "@/lib/model/traffic";
import { BUDGET, type Budget } from "./budget";
import { MalformedMetrics } from "./exposition";
import { ProxyCounters } from "./proxy-counters";
import { Unread, type Ways } from "./ways";

const LARGEST_MIB = 8;
/** One pod gets at most this part of the budget's bytes. */
const LARGEST_SHARE = 1 / 8;
/** The ways to a proxy get this long to say why they failed. */
const WIND_DOWN_MS = 50;
const REST_AFTER_FAILURE_MS = { first: 5000, longest: 5 * 60_000 };

function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

export class WatchedProxy {
  reading: ProxyReading | undefined;
  unread: Unread | undefined;
  /** The mirrors that it has counters for, and those of them that it is calling, as CLUSTER/NAMESPACE/NAME. */
  hasCalled: string[] = [];
  isCalling: string[] = [];
  isTroubled = false;
  isBusy = false;
  /** A proxy with a few destinations has about this much. */
  expectedBytes = 128 * 1024;
  /** By the steady clock. */
  readonly knownAt: number;
  triedAt = -Infinity;
  sampledAt = -Infinity;
  restsUntil = -Infinity;
  private failures = 0;
  private readonly counters = new ProxyCounters();

  constructor(
    public planned: PlannedProxy,
    private readonly now: () => number,
  ) {
    this.knownAt = now();
  }

  /** It never throws: whatever goes wrong costs only this pod. */
  async sample(ways: Ways, budget: Budget, signal: AbortSignal): Promise<void> {
    const { planned, now, expectedBytes } = this;
    [this.isBusy, this.triedAt] = [true, now()];
    const done = new AbortController();
    const stop = (): void => done.abort();
    signal.addEventListener("abort", stop);
    let bytes = 0;
    async function* metered(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        if ((bytes += chunk.length) > LARGEST_MIB * 2 ** 20)
          throw new Unread(`the metrics are over ${LARGEST_MIB} MiB`);
        yield chunk;
      }
      // A reply that has no length seems to end when it is hung up on.
      done.signal.throwIfAborted();
    }
    try {
      const read = ways
        .open(planned, done.signal)
        .then((body) => this.counters.add(metered(body), planned.filter, now));
      // A stream that is torn down at the wrong moment never reports it, and a command must end all the same.
      await Promise.race([
        read,
        once(done.signal, "abort")
          .then(() => sleep(WIND_DOWN_MS))
          .then(() => done.signal.throwIfAborted()),
      ]);
      this.sampled();
      this.expectedBytes = bytes;
      this.restsUntil = now() + (1000 * bytes) / (BUDGET.bytesPerSecond * LARGEST_SHARE);
    } catch (error) {
      this.failed(error, bytes);
    } finally {
      budget.spendBytes(bytes - expectedBytes);
      signal.removeEventListener("abort", stop);
      stop();
      this.isBusy = false;
    }
  }

  private sampled(): void {
    const { cluster, pod, workload, filter } = this.planned;
    const keysOf = (services: string[]): string[] => [...new Set(services)].map((one) => mirrorKey(cluster, one));
    const isMirror = (service: string): boolean => filter.mirrors.has(service) || filter.apexes.has(service);
    this.hasCalled = keysOf(this.counters.services(filter).filter(isMirror));
    // With no counter for any mirror, one sample shows that it has made no call.
    const isIdle = this.hasCalled.length === 0 && !filter.inbound;
    const window = this.counters.window(filter) ?? (isIdle ? { seconds: 0, sent: [], served: [] } : undefined);
    const { namespace, name } = pod.metadata;
    this.reading = window && { cluster, namespace, pod: name, workload, at: new Date().toISOString(), ...window };
    const sent = window?.sent.filter(({ service }) => isMirror(service)) ?? [];
    this.isCalling = keysOf(sent.map(({ service }) => service));
    this.isTroubled = sent.some((one) => troubledCalls(one) > 0);
    [this.unread, this.failures, this.sampledAt] = [undefined, 0, this.now()];
  }

  private failed(error: unknown, bytes: number): void {
    const reason = error instanceof MalformedMetrics ? error.message : "the reply is too slow or incomplete";
    this.unread = error instanceof Unread ? error : new Unread(reason);
    const { first, longest } = REST_AFTER_FAILURE_MS;
    const isTooLarge = bytes > LARGEST_MIB * 2 ** 20;
    this.restsUntil = this.now() + (isTooLarge ? longest : Math.min(longest, first * 2 ** this.failures++));
  }
}
