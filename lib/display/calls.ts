// Real calls in figures and sentences, for any screen.
import { present, sumOf } from "../collections";
import type { CallerReport, CallRates, CallsReport, ClusterReport, Hop, HopId } from "../model/report";
import { listed, percent, plural } from "../text";

/** The calls on the edge into one hop. */
export interface EdgeTraffic {
  callsPerSecond: number;
  /** The share of them that gets across. Null if none comes this far, or if it cannot be told. */
  successRatio: number | null;
  /** From the nearest proxy before it that was read. */
  latencyMs: number | null;
  /** On the last edge. */
  applicationErrorRatio?: number;
}

const STAGE_NAMES = { gateway: "Entered the gateway", service: "Left the gateway", pods: "Reached the pods" };

/** Shares that are rounded must still add up. */
const ROUNDING = 0.01;
const UNCLEAR_SHARE = 0.2;

export function rateText(perSecond: number): string {
  return perSecond >= 1000
    ? `${Number((perSecond / 1000).toPrecision(2))}k/s`
    : `${Number(perSecond.toPrecision(2))}/s`;
}

/** It is 0% or 100% only if that is exact. */
export function shareText(share: number): string {
  return percent(share > 0 && share < 1 ? Math.min(0.99, Math.max(0.01, Math.round(share * 100) / 100)) : share);
}

export function trafficOnEdges(hops: readonly Hop[], calls: CallsReport): Map<HopId, EdgeTraffic> {
  const edges = new Map<HopId, EdgeTraffic>();
  let { callsPerSecond, latencyMs } = calls;
  if (callsPerSecond === 0) return edges;
  const hasUnplacedFailures = calls.stops.length === 0 && (calls.failedRatio ?? 0) >= ROUNDING;
  const isUnclear = (calls.unclearRatio ?? 0) >= UNCLEAR_SHARE || hasUnplacedFailures;
  const areAllLost = (calls.failedRatio ?? 0) + (calls.unclearRatio ?? 0) >= 1 - ROUNDING;
  let stopsAhead = calls.stops.length;
  for (const { id } of hops.slice(1)) {
    const stops = calls.stops.filter(({ into }) => into === id);
    stopsAhead -= stops.length;
    const left = callsPerSecond - sumOf(stops, (stop) => stop.callsPerSecond);
    const passing = stops.length > 0 && stopsAhead === 0 && areAllLost ? 0 : Math.max(0, left);
    latencyMs = calls.farSide.find(({ hop }) => hop === id)?.latencyMs ?? latencyMs;
    const errors = id === "pods" && passing > 0 ? (calls.applicationErrorRatio ?? 0) * calls.callsPerSecond : 0;
    edges.set(id, {
      callsPerSecond,
      successRatio: callsPerSecond === 0 || (isUnclear && stops.length === 0) ? null : passing / callsPerSecond,
      latencyMs: passing > 0 ? latencyMs : null,
      applicationErrorRatio: errors > 0 ? Math.min(1, errors / passing) : undefined,
    });
    callsPerSecond = passing;
  }
  return edges;
}

export function edgeTrafficText({
  callsPerSecond,
  successRatio,
  latencyMs,
  applicationErrorRatio,
}: EdgeTraffic): string {
  if (callsPerSecond === 0) return "no calls";
  const rate = rateText(callsPerSecond);
  if (successRatio !== null && successRatio < 1) return `${rate} · ${shareText(1 - successRatio)} stop here`;
  if (applicationErrorRatio) return `${rate} · ${shareText(applicationErrorRatio)} app errors`;
  return [rate, successRatio === null ? "?" : "100%", latencyMs !== null && `${latencyMs} ms`]
    .filter(present)
    .join(" · ");
}

export function sampledText({ pods, sampledPods }: Pick<CallRates, "pods" | "sampledPods">): string {
  return `${sampledPods} of ${plural(pods, "pod")}`;
}

/** "10/s, 31% fail on the path, mean 12 ms" */
export function ratesText({
  callsPerSecond,
  failedRatio,
  applicationErrorRatio,
  unclearRatio,
  latencyMs,
}: CallRates): string {
  return [
    rateText(callsPerSecond),
    failedRatio !== null && (failedRatio > 0 || !unclearRatio) && `${shareText(failedRatio)} fail on the path`,
    !!applicationErrorRatio && `${shareText(applicationErrorRatio)} application errors`,
    !!unclearRatio && `${shareText(unclearRatio)} unclear`,
    latencyMs !== null && `mean ${latencyMs} ms`,
  ]
    .filter(present)
    .join(", ");
}

export function callerText(caller: CallerReport): string {
  const { namespace, name, ports, through } = caller;
  const way = [ports.length > 0 && ` on port ${listed(ports)}`, through.length > 0 && ` through ${listed(through)}`];
  return `${namespace}/${name}${way.filter(present).join("")}: ${ratesText(caller)} (${sampledText(caller)} sampled)`;
}

/** The gateway counts what enters it for all mirrors together, and the far side counts every calling cluster. */
export function farSideText(stage: CallsReport["farSide"][number]): string {
  const { hop, callsPerSecond, refusedPerSecond, latencyMs } = stage;
  const figures = [
    `${rateText(callsPerSecond)}${hop === "gateway" ? " for all mirrors" : ""}`,
    refusedPerSecond > 0 && `${rateText(refusedPerSecond)} rejected`,
    latencyMs !== null && `mean ${latencyMs} ms`,
  ];
  return `${STAGE_NAMES[hop]}: ${figures.filter(present).join(", ")} (${sampledText(stage)} sampled)`;
}

export function unreadProxyLines({ name, traffic }: ClusterReport): string[] {
  return (traffic?.unread ?? []).map(
    ({ pods, reason, permission }) =>
      `Traffic is not read from ${plural(pods, "pod")} in ${name}: ${reason}${permission ? ` (needs ${permission})` : ""}.`,
  );
}

/** Undefined if no cluster's proxies are read. */
export function samplingText(clusters: readonly ClusterReport[]): string | undefined {
  const parts = clusters.flatMap(({ name, traffic }) => {
    if (!traffic || traffic.pods === 0) return [];
    return `${sampledText(traffic)} in ${name}${traffic.source === "prometheus" ? ", by Prometheus" : ""}`;
  });
  return parts.length > 0 ? `Sampled ${listed(parts, 6)}.` : undefined;
}
