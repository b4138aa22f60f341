// Which proxies to read next. What is failing or being looked at comes first.
import { groupBy, unique } from "@/lib/collections";
import type { WatchedProxy } from "./watched-proxy";

/** How long after its last sample a proxy is due again. The one that is most overdue, in these units, is read first. */
const PERIODS_MS = { urgent: 4000, calling: 15_000, other: 45_000 };
/** A rate needs two samples. */
const SECOND_SAMPLE_MS = 2500;

/** Some API servers can reach no pod. Asking for each in turn would use up the budget. */
const UNREACHABLE = { afterPods: 5, retryMs: 15_000 };

export interface Focus {
  /** Mirrors, as CLUSTER/NAMESPACE/NAME, that are looked at or have a finding. */
  mirrors: ReadonlySet<string>;
  /** Their namespaces, as CLUSTER/NAMESPACE. Callers that are not yet known are most likely there. */
  namespaces: ReadonlySet<string>;
}

/** One pod of each workload before the second of any, so that every caller is found early. */
export function inOrderOfDiscovery(
  proxies: WatchedProxy[],
  isFavoured: (proxy: WatchedProxy) => boolean,
): WatchedProxy[] {
  const byWorkload = groupBy(
    proxies,
    ({ planned }) => `${planned.cluster}/${planned.pod.metadata.namespace}/${planned.workload}`,
  );
  const ranked = [...byWorkload.values()].flatMap((same) =>
    same.map((proxy, index) => ({
      proxy,
      rank: isFavoured(proxy) ? index / 8 : index + (proxy.planned.isBesideMirror ? 0.25 : 0.5),
    })),
  );
  return ranked.sort((a, b) => a.rank - b.rank).map(({ proxy }) => proxy);
}

function periodsOf(proxies: WatchedProxy[], focus: Focus): (proxy: WatchedProxy) => number | undefined {
  const called = new Set(proxies.flatMap(({ isCalling, reading, hasCalled }) => (reading ? isCalling : hasCalled)));
  const troubled = new Set(proxies.flatMap(({ isCalling, isTroubled }) => (isTroubled ? isCalling : [])));
  const isUrgent = (mirror: string): boolean => troubled.has(mirror) || focus.mirrors.has(mirror);
  return ({ planned, hasCalled, isCalling, reading, sampledAt }) => {
    const served = planned.serves.filter((mirror) => called.has(mirror));
    const isWanted = hasCalled.length + served.length > 0;
    if (isWanted && !reading && sampledAt > -Infinity) return SECOND_SAMPLE_MS;
    if (hasCalled.some(isUrgent) || served.some(isUrgent)) return PERIODS_MS.urgent;
    if (isCalling.length + served.length > 0) return PERIODS_MS.calling;
    if (!planned.mayCall) return undefined;
    const isNearFocus = focus.namespaces.has(`${planned.cluster}/${planned.pod.metadata.namespace}`);
    return isNearFocus || isWanted ? PERIODS_MS.calling : PERIODS_MS.other;
  };
}

/** The clusters in which no proxy has ever answered, and some were tried a moment ago. */
function restingClusters(proxies: WatchedProxy[], now: number): Set<string> {
  const isResting = (own: WatchedProxy[]): boolean =>
    own.every(({ sampledAt }) => sampledAt === -Infinity) &&
    own.filter(({ unread }) => unread?.permission === null).length >= UNREACHABLE.afterPods &&
    own.some(({ triedAt }) => now - triedAt < UNREACHABLE.retryMs);
  const byCluster = groupBy(proxies, ({ planned }) => planned.cluster);
  return new Set([...byCluster].flatMap(([cluster, own]) => (isResting(own) ? cluster : [])));
}

/** The next `most` proxies to read, most overdue first. One that was never read grows overdue too, so that it gets a turn. */
export function dueAmong(proxies: WatchedProxy[], focus: Focus, now: number, most: number): WatchedProxy[] {
  const [periodOf, resting] = [periodsOf(proxies, focus), restingClusters(proxies, now)];
  const due = proxies.flatMap((proxy) => {
    const isResting = now < proxy.restsUntil || resting.has(proxy.planned.cluster);
    const period = proxy.isBusy || isResting ? undefined : periodOf(proxy);
    if (period === undefined) return [];
    const firstLateness = period === PERIODS_MS.other ? 2 : 3;
    const lateness =
      proxy.triedAt === -Infinity ? firstLateness + (now - proxy.knownAt) / period : (now - proxy.triedAt) / period;
    return lateness >= 1 ? { proxy, period, lateness } : [];
  });
  due.sort((a, b) => b.lateness - a.lateness);
  // However many others wait, what is looked at must stay fresh.
  const urgent = due.filter(({ period }) => period === PERIODS_MS.urgent).slice(0, most / 2);
  return unique([...urgent, ...due.slice(0, most)])
    .slice(0, most)
    .map(({ proxy }) => proxy);
}
