import {
  describe,
  failingCalls,
  farEvidence,
  homeLabel,
  homeOf,
  inquiry,
  listed,
  logs,
  outcomeNames,
  present,
  PROXY_CONTAINER,
  subjectOfFailure,
  unique,
  usesGatewayPath,
  workloadOf,
  type Failure,
  type NonEmpty,
  type Step,
  type StopReason,
  type TrafficRule,
} from "./kit";

interface Telling {
  title: string;
  /** Follows "all calls from A to B". */
  clause: string;
  explanation: string;
}

const IN_GATEWAY: Partial<Record<StopReason, string>> = {
  "fail-fast": "It has no endpoint of the exported Service that it can connect to.",
  "unknown-name": "It does not know the name that it is asked for. Check the Link's targetClusterDomain.",
  loop: "The exported Service leads to a mirror again.",
};

function tellingOf(failures: NonEmpty<Failure>): Telling {
  const [{ stop, mirror }] = failures;
  const { reason, into, side, seenBy, isCertain } = stop;
  const [home, outcomes] = [homeLabel(mirror), outcomeNames(failures.flatMap(({ endings }) => endings))];
  if (into === "service" && seenBy.length > 0)
    return {
      title: reason === "fail-fast" ? "Gateway fails fast" : "Gateway fails the calls",
      clause: `fail in the gateway of ${home}`,
      explanation: `The calls enter the gateway, and it answers them itself. ${IN_GATEWAY[reason] ?? "Its log says why."}`,
    };
  if (reason === "no-endpoints")
    return {
      title: "No endpoint",
      clause: "fail fast, as the callers' proxies have no endpoint",
      explanation: `Either the exported Service had no ready pod when they were counted, or the control plane has not sent its pods.${homeOf(mirror) ? "" : ` Read ${home} too, to tell which.`}`,
    };
  if (reason === "fail-fast")
    return {
      title: "Calls fail fast",
      clause: `fail fast, as the callers' proxies cannot connect to ${into === "gateway" ? `the gateway of ${home}` : "any exported pod"}`,
      explanation:
        "A proxy that has had no working endpoint for 3 s answers 503 or 504 itself. The network, a hop on the way or the TLS handshake is at fault, and the proxy's log says which.",
    };
  if (reason === "not-listening")
    return {
      title: "Pod does not answer",
      clause: `fail in ${listed(unique(seenBy.map(({ pod }) => pod.metadata.name)), 3)} in ${home}`,
      explanation: `The calls reach the pod's proxy, which answers with ${outcomes}. It does so when nothing in the pod accepts connections on the Service's targetPort.`,
    };
  if (!isCertain)
    return {
      title: "Real calls fail",
      clause: `end with ${outcomes}, from a proxy in ${home} or from the application`,
      explanation: `Linkerd's proxies answer so, and an application can too. ${side === "far" ? "The calls get past the gateway, and the counters that were read cannot tell the two apart." : "Without the counters of the gateway and the exported pods, the two cannot be told apart."}`,
    };
  const where = {
    near: ` before they reach the gateway of ${home}`,
    far: ` at the exported pods in ${home}`,
    either: "",
  };
  return {
    title: "Calls are reset",
    clause: `are reset${where[side]}`,
    explanation: `Their connections break before an answer comes.${side === "either" ? " The counters that were read do not say at which hop." : ""}`,
  };
}

function stepsFor({ stop, mirror, groups }: Failure): Step[] {
  const { source, service, link, exported } = mirror;
  const [home, [proxy], [{ pods }]] = [homeOf(mirror), stop.seenBy, groups];
  const gatewayPod = usesGatewayPath(mirror) ? link?.gateway?.pods[0] : undefined;
  const isFar = stop.side !== "near" && stop.reason !== "fail-fast";
  return [
    pods[0] && !proxy && logs(source, "The caller's proxy logs why a call fails.", pods[0], PROXY_CONTAINER),
    proxy
      ? logs(proxy.cluster, "This proxy counted the failures, and logs why.", proxy.pod, PROXY_CONTAINER)
      : link?.target &&
        gatewayPod &&
        logs(link.target, "The gateway logs why it drops a call.", workloadOf(gatewayPod), PROXY_CONTAINER),
    isFar && home && exported
      ? describe(home, "Check that every pod listens on the Service's targetPort.", exported)
      : describe(source, "Check the mirror.", service),
  ].filter(present);
}

export const callsFailing: TrafficRule = {
  scope: "traffic",
  code: "calls-failing",
  title: "Real calls fail",
  reads: { source: [] },
  subjectOf: subjectOfFailure,
  describe: (failures) => {
    const { title, clause, explanation } = tellingOf(failures);
    return {
      title,
      summary: `${failingCalls(failures)} ${clause}`,
      explanation,
      evidence: farEvidence(failures, outcomeNames(failures.flatMap(({ endings }) => endings))),
      fixes: [inquiry("Follow the calls", stepsFor(failures[0]))],
    };
  },
};
