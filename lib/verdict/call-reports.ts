// A mirror's real calls and its callers, as the report has them.
import { groupBy, NONE, only, present, sortBy, sumOf, unique, uniqueBy } from "../collections";
import { meanLatencyMs, type CallGroup, type Ending } from "../evidence/traffic/call-groups";
import { countOf, endingsIn, rateOf, verdictOn, type Failure, type MirrorCalls } from "../evidence/traffic/calls";
import type { FarProxy } from "../evidence/traffic/far-side";
import { isServerError, outcomesOf, TCP } from "../evidence/traffic/outcomes";
import { outcomeNames, secondsOf, shareOf } from "../evidence/traffic/words";
import type { Traffic } from "../model/metrics";
import { qualifiedName } from "../model/objects";
import {
  STATUSES,
  type CallerReport,
  type CallRates,
  type CallsReport,
  type Hop,
  type HopId,
  type MirrorReport,
} from "../model/report";
import { listed, plural } from "../text";
import { usesGatewayPath } from "../trace/paths";
import { STATUS_BY_CALLS } from "./call-verdicts";
import type { Mark } from "./impact";
import { capitalized } from "../cluster/wording";

type CallFields = Pick<MirrorReport, "traffic" | "calls" | "callers">;
type Stage = CallsReport["farSide"][number];

export function roundRate(rate: number): number {
  return Number(rate.toPrecision(3));
}

function roundShare(share: number): number {
  return Number(share.toPrecision(4));
}

function applicationErrors(endings: Ending[]): Ending[] {
  return endings.filter(({ by, outcome }) => by === "application" && isServerError(outcome));
}

function ratesOf(groups: CallGroup[]): CallRates {
  const endings = endingsIn(groups);
  const all = rateOf(endings);
  const ratio = (rate: number): number | null => (all > 0 ? roundShare(rate / all) : null);
  const callers = uniqueBy(groups, ({ caller }) => caller && qualifiedName(caller));
  return {
    callsPerSecond: roundRate(all),
    failedRatio: ratio(rateOf(endings, "path")),
    applicationErrorRatio: ratio(rateOf(applicationErrors(endings))),
    unclearRatio: ratio(rateOf(endings, "unclear")),
    latencyMs: meanLatencyMs(groups.flatMap(({ flows }) => flows.map(({ sent }) => sent.latency))),
    pods: sumOf(callers, ({ pods }) => pods.length),
    sampledPods: sumOf(callers, ({ sampledPods }) => sampledPods),
  };
}

function callersOf(groups: CallGroup[]): CallerReport[] {
  const callers = [...groupBy(groups, ({ caller }) => caller && qualifiedName(caller)).values()].flatMap((own) => {
    const [{ caller }] = own;
    if (!caller) return [];
    const verdict = verdictOn(own);
    return {
      ...caller,
      ...ratesOf(own),
      status: verdict ? STATUS_BY_CALLS[verdict] : ("untested" as const),
      ports: unique(own.map(({ port }) => port)).filter((port) => port > 0),
      through: unique(own.flatMap(({ flows }) => flows.flatMap(({ sent }) => sent.through))).sort(),
    };
  });
  return sortBy(callers, (caller) => `${STATUSES.indexOf(caller.status)} ${qualifiedName(caller)}`);
}

function stageOf(hop: Stage["hop"], proxies: FarProxy[], readyPods: number): Stage | undefined {
  const sampledPods = unique(proxies.map(({ pod }) => pod)).length;
  if (sampledPods === 0) return undefined;
  const pods = Math.max(sampledPods, readyPods);
  const rate = (count: (proxy: FarProxy) => number): number =>
    roundRate((sumOf(proxies, (one) => count(one) / Math.max(one.reading.seconds, 1)) * pods) / sampledPods);
  const passedOn = ({ sent }: FarProxy): number =>
    sumOf(
      sent.flatMap((one) => outcomesOf(one)),
      ({ count }) => count,
    );
  const admitted = ({ served }: FarProxy): number => sumOf(served, (one) => one.admitted);
  const refused = ({ served }: FarProxy): number =>
    sumOf(
      served.flatMap(({ refusals }) => refusals),
      ({ count }) => count,
    );
  const latencies = proxies.flatMap(({ sent, served }) =>
    (hop === "service" ? sent : served).map((one) => one.latency),
  );
  return {
    hop,
    callsPerSecond: rate(hop === "service" ? passedOn : admitted),
    refusedPerSecond: hop === "service" ? 0 : rate(refused),
    latencyMs: meanLatencyMs(latencies),
    pods,
    sampledPods,
  };
}

function farSideOf(groups: CallGroup[]): Stage[] {
  const sides = unique(groups.map(({ far }) => far));
  const [gateways, pods] = [sides.flatMap((far) => far.gateways), sides.flatMap((far) => far.pods)];
  const { gatewayCount = 0, podCount = 0 } = sides[0] ?? {};
  return [
    stageOf("gateway", sides[0]?.gateways ?? [], gatewayCount),
    stageOf("service", gateways, gatewayCount),
    stageOf("pods", pods, podCount),
  ].filter(present);
}

function notesOn(groups: CallGroup[]): string[] {
  const endings = endingsIn(groups);
  const errors = applicationErrors(endings);
  const unclear = endings.filter(({ by, outcome }) => by === "unclear" && outcome !== TCP.unknown);
  const isSeenAtPods = groups.some(({ far }) => far.pods.length > 0);
  const source = isSeenAtPods ? "" : " The exported pods were not read, so this is based on the callers' metrics.";
  return [
    errors.length > 0 &&
      `The application answers ${shareOf(errors, groups)} calls with ${outcomeNames(errors)}. The path is not at fault.${source}`,
    unclear.length > 0 &&
      `${capitalized(shareOf(unclear, groups))} calls end with ${outcomeNames(unclear)}. The cause can be the path or the application.`,
    countOf(endings.filter(({ outcome }) => outcome === TCP.unknown)) > 0 &&
      "Connections are opened, but the callers' proxies do not count how they end.",
    endings.length === 0 && "Data flows over connections that were already open. No new call was counted.",
    countOf(endings, "path") === 0 &&
      groups.some(({ flows }) => flows.some(({ reading }) => reading.otherErrors)) &&
      "The callers' proxies count some errors with no destination. Those errors may belong to this mirror.",
  ].filter(present);
}

/** Calls can stop short of their cause: with no exported pod, they never leave the caller's proxy. */
function placeOf({ stop, mirror }: Failure, cause: HopId): HopId {
  if (!mirror.link && mirror.mode !== "federated") return cause;
  if (stop.reason === "no-endpoints" || stop.seenBy.length > 0) return stop.into;
  const isFar = cause === "service" || cause === "pods";
  return stop.reason === "fail-fast" && isFar && usesGatewayPath(mirror) ? "endpoints" : cause;
}

export function callReports({ groups, failures }: MirrorCalls, marks: Mark[]): CallFields {
  const rates = ratesOf(groups);
  const at = groups.flatMap(({ flows }) => flows.map(({ reading }) => reading.at)).reduce((a, b) => (a > b ? a : b));
  const stops = failures.flatMap((failure) => {
    const { reason, isCertain } = failure.stop;
    const mark = marks.find(({ fault, place }) => place.lane === "traffic" && fault.failures?.includes(failure));
    const callsPerSecond = roundRate(rateOf(failure.endings));
    return mark ? { into: placeOf(failure, mark.place.into), reason, callsPerSecond, isCertain, finding: mark.id } : [];
  });
  const endings = endingsIn(groups);
  const errors = endings.filter(({ by, outcome }) => by === "path" || isServerError(outcome));
  const errorRatio = rates.failedRatio === null ? null : roundShare(rateOf(errors) / rateOf(endings));
  return {
    traffic: { requestsPerSecond: rates.callsPerSecond, errorRatio, at },
    calls: { ...rates, at, seconds: secondsOf(groups), stops, farSide: farSideOf(groups), notes: notesOn(groups) },
    callers: callersOf(groups),
  };
}

/** The first hop names those that really call, in place of those that might. */
export function withSeenCallers(hops: readonly Hop[], { groups }: MirrorCalls): readonly Hop[] {
  const seen = uniqueBy(groups, ({ caller }) => caller && qualifiedName(caller));
  const callers = seen.map(({ caller }) => caller).filter(present);
  const [first, ...rest] = hops;
  if (!first || callers.length === 0) return hops;
  const title = listed(
    callers.map(({ name }) => name),
    2,
  );
  const note = `${plural(
    sumOf(seen, ({ pods }) => pods.length),
    "meshed pod",
  )}, seen calling`;
  return [{ ...first, object: only(callers) ?? null, title, note }, ...rest];
}

/** A snapshot of release 0.1.0 has only the rates. */
export function withoutCalls(rates: Traffic | undefined): CallFields {
  const traffic = rates && { requestsPerSecond: rates.requestsPerSecond, errorRatio: rates.errorRatio, at: rates.at };
  return { traffic: traffic ?? null, calls: null, callers: NONE };
}
