// The calls that each workload makes to each port of a mirror, and how they end.
import { isLive, isReady, workloadOf } from "../../cluster/pods";
import { tcpPortNumbers } from "../../cluster/services";
import { groupBy, only, present, sumOf, unique, type NonEmpty } from "../../collections";
import { isMeshed, proxyIdentity } from "../../linkerd/proxy";
import { qualifiedName, type ObjectRef, type Pod } from "../../model/objects";
import type { Latency, Sent } from "../../model/traffic";
import { podsOfCaller } from "../../trace/callers";
import { splitsInto } from "../../trace/splits-in-effect";
import { apexKey } from "../../trace/splits";
import type { MirrorPath } from "../../trace/types";
import { attribute, type CallFacts, type Stop } from "./attribute";
import { farSideOf, type FarSide } from "./far-side";
import { FAIL_FAST, failFastsIn, isPlainAnswer, outcomesOf } from "./outcomes";
import { secondsOfFlow, type Flow, type Readings } from "./readings";

/** Calls that ended so long before the rest of a workload's, or before the reading, tell of the past. */
const MOST_LAG_MS = 20_000;
/** Counters are not read at one instant, so a few responses lack their bodies. */
const SHARE_WITH_BODY = 0.8;

/** Some calls that ended alike. */
export interface Ending {
  outcome: string;
  count: number;
  /** For the whole workload, of which only some pods may have been read. */
  perSecond: number;
  by: "application" | "unclear" | "path";
  stop?: Stop;
  /** The pod that was dialled. */
  address?: string;
  /** When the last of them may have been made. */
  lastAt: number;
}

export interface CallGroup {
  /** Undefined if a Prometheus does not say. */
  caller: ObjectRef | undefined;
  /** The caller's ready meshed pods, and those of them that were read. */
  pods: Pod[];
  sampledPods: number;
  port: number;
  flows: NonEmpty<Flow>;
  endings: Ending[];
  far: FarSide;
}

/** When no backend of a split is available, the proxy counts the error for the Service that was dialled. */
function flowsThroughSplits({ source, service }: MirrorPath, readings: Readings): Flow[] {
  const name = qualifiedName(service);
  return splitsInto(source, service)
    .filter(({ split }) => apexKey(split) !== name && !split.isConditional)
    .flatMap(({ split, backend }) =>
      readings.flowsTo(source, apexKey(split)).flatMap(({ reading, sent }) => {
        // With several backends, only this error shows that all of them were down.
        const lost = split.backends.length === 1 ? failFastsIn(sent) : (sent.errors.LOAD_SHED ?? 0) * backend.share;
        const own = reading.sent.filter((one) => one.service === name);
        const count = Math.round(lost) - sumOf(own, failFastsIn);
        const errors = { [FAIL_FAST]: count };
        const passed = {
          ...sent,
          tcp: undefined,
          service: name,
          port: backend.port ?? sent.port,
          responses: [],
          errors,
          through: [sent.service],
        };
        return count > 0 ? { reading, sent: passed } : [];
      }),
    );
}

function flowsOf(mirror: MirrorPath, readings: Readings): Flow[] {
  const { source, service, namedCaller, askedCaller } = mirror;
  const all = [...readings.flowsTo(source, qualifiedName(service)), ...flowsThroughSplits(mirror, readings)];
  return all.filter(({ reading: { namespace, pod: name, workload }, sent: { idleSeconds = 0 } }) => {
    if (idleSeconds * 1000 > MOST_LAG_MS) return false;
    const pod = source.get("Pod", namespace, name);
    if (namedCaller.length > 0) return !!pod && namedCaller.includes(pod);
    // Others' calls say nothing of a caller whose pods are out of sight.
    if (askedCaller && !source.provesAbsence("Pod", askedCaller.namespace))
      return namespace === askedCaller.namespace && [name, workload].includes(askedCaller.name);
    return pod ? isLive(pod) : name === "" || !source.hasRead("Pod");
  });
}

function haveBodies(sent: Sent[]): boolean | undefined {
  if (sent.some(({ bodyFrames }) => bodyFrames === undefined)) return undefined;
  const responses = sumOf(sent, (one) => sumOf(one.responses, ({ count }) => count));
  return responses > 0 && sumOf(sent, ({ bodyFrames = 0 }) => bodyFrames) >= responses * SHARE_WITH_BODY;
}

function endingsOf(flows: Flow[], scale: number, known: Pick<CallFacts, "mirror" | "far" | "identity">): Ending[] {
  const outcomes = flows.flatMap(({ reading, sent }) =>
    outcomesOf(sent, reading.otherErrors).map((one) => ({ ...one, sent, reading })),
  );
  const hasPlainAnswers = outcomes.some(({ outcome }) => isPlainAnswer(outcome));
  const facts = {
    ...known,
    hasPlainAnswers,
    haveBodies: !hasPlainAnswers && haveBodies(flows.map(({ sent }) => sent)),
  };
  return outcomes.flatMap(({ outcome, count, address, sent, reading }): Ending[] => {
    const [seconds, until] = [secondsOfFlow({ reading, sent }), Date.parse(reading.at)];
    const [window, lastAt] = [{ from: until - seconds * 1000, until }, until - (sent.idleSeconds ?? 0) * 1000];
    const perSecond = count / Math.max(seconds, 1);
    const ending = (by: Ending["by"], share: number, stop?: Stop): Ending[] =>
      share > 0
        ? [{ outcome, count: count * share, perSecond: perSecond * share * scale, by, stop, address, lastAt }]
        : [];
    const attribution = attribute(outcome, { ...facts, count, perSecond, window, endpoints: sent.endpoints });
    if (attribution.to !== "path") return ending(attribution.to, 1);
    return [...ending("path", attribution.share, attribution.stop), ...ending("application", 1 - attribution.share)];
  });
}

export function callGroupsOf(mirror: MirrorPath, readings: Readings): CallGroup[] {
  const { source, service, namedCaller } = mirror;
  const flows = flowsOf(mirror, readings);
  const portOf = ({ sent }: Flow): number => sent.port || (only(tcpPortNumbers(service)) ?? 0);
  const farSides = new Map(unique(flows.map(portOf)).map((port) => [port, farSideOf(mirror, port, readings)]));
  const groups = groupBy(flows, (flow) => `${flow.reading.namespace}/${flow.reading.workload}:${portOf(flow)}`);
  return [...groups.values()].map((every) => {
    const newest = Math.max(...every.map((flow) => Date.parse(flow.reading.at)));
    const own = every.filter((flow) => newest - Date.parse(flow.reading.at) <= MOST_LAG_MS) as NonEmpty<Flow>;
    const [{ reading }, port] = [own[0], portOf(own[0])];
    const { namespace, workload: name } = reading;
    const pod = source.get("Pod", namespace, reading.pod);
    const all = namedCaller.length > 0 ? namedCaller : podsOfCaller(source, { namespace, name });
    const pods = all.filter((one) => isMeshed(one) && (isReady(one) || readings.of(source, one)));
    const sampledPods = pods
      .map((one) => readings.of(source, one))
      .filter(present)
      .filter(({ at }) => newest - Date.parse(at) <= MOST_LAG_MS).length;
    const far = farSides.get(port) as FarSide;
    const scale = sampledPods > 0 ? pods.length / sampledPods : 1;
    return {
      caller: name === "" ? undefined : { kind: pod ? workloadOf(pod).kind : "Pod", namespace, name },
      pods,
      sampledPods,
      port,
      flows: own,
      endings: endingsOf(own, scale, { mirror, far, identity: pod && proxyIdentity(pod) }),
      far,
    };
  });
}

export function meanLatencyMs(latencies: (Latency | undefined)[]): number | null {
  const known = latencies.filter(present);
  const count = sumOf(known, (one) => one.count);
  return count > 0 ? Math.round(sumOf(known, ({ sumMs }) => sumMs) / count) : null;
}
