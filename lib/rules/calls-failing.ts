import {
  asCode,
  capitalized,
  describe,
  failingCalls,
  farEvidence,
  homeLabel,
  homeOf,
  inquiry,
  listedAsCode,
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

interface Wording {
  title: string;
  /** Follows "all calls from A to B". */
  clause: string;
  explanation: string;
}

const IN_GATEWAY: Partial<Record<StopReason, string>> = {
  "fail-fast": "The gateway cannot connect to any endpoint of the exported Service.",
  "unknown-name": "The gateway does not know the requested name. Check the Link's `targetClusterDomain`.",
  loop: "The exported Service routes back to a mirror.",
};

function wordingOf(failures: NonEmpty<Failure>): Wording {
  const [{ stop, mirror }] = failures;
  const { reason, into, side, seenBy, isCertain } = stop;
  const [home, outcomes] = [homeLabel(mirror), outcomeNames(failures.flatMap(({ endings }) => endings))];
  if (into === "service" && seenBy.length > 0)
    return {
      title: reason === "fail-fast" ? "Gateway fails fast" : "Gateway fails the calls",
      clause: `fail in the gateway of ${asCode(home)}`,
      explanation: `The calls reach the gateway, and the gateway returns the error itself. ${IN_GATEWAY[reason] ?? "The gateway's log says why."}`,
    };
  if (reason === "no-endpoints")
    return {
      title: "No endpoint",
      clause: "fail fast. The callers' proxies have no endpoint",
      explanation: `Either the exported Service had no ready pod when the calls were counted, or the control plane has not sent the endpoints.${homeOf(mirror) ? "" : ` To find out which, read ${asCode(home)} too.`}`,
    };
  if (reason === "fail-fast")
    return {
      title: "Calls fail fast",
      clause: `fail fast. The callers' proxies cannot connect to ${into === "gateway" ? `the gateway of ${asCode(home)}` : "any exported pod"}`,
      explanation:
        "After 3 s with no working endpoint, a proxy returns 503 or 504 itself. The cause is the network, a hop on the path or the TLS handshake. The proxy's log says which.",
    };
  if (reason === "not-listening")
    return {
      title: "Pod does not answer",
      clause: `fail at ${listedAsCode(unique(seenBy.map(({ pod }) => pod.metadata.name)), 3)} in ${asCode(home)}`,
      explanation: `The calls reach the pod's proxy, which answers with ${outcomes}. A proxy does that when nothing in the pod accepts connections on the Service's \`targetPort\`.`,
    };
  if (!isCertain)
    return {
      title: "Real calls fail",
      clause: `end with ${outcomes}. The error comes from a proxy in ${asCode(home)} or from the application`,
      explanation: `Both Linkerd's proxies and applications can return this error. ${side === "far" ? "The calls get past the gateway. The metrics that were read do not show which one returned the error." : "Only the metrics of the gateway and the exported pods can show which one did."}`,
    };
  const where = {
    near: ` before they reach the gateway of ${asCode(home)}`,
    far: ` at the exported pods in ${asCode(home)}`,
    either: "",
  };
  return {
    title: "Calls are reset",
    clause: `are reset${where[side]}`,
    explanation: `The connections close before a response arrives.${side === "either" ? " The metrics that were read do not show at which hop." : ""}`,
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
      ? logs(proxy.cluster, "This proxy counted the failures. Its log says why.", proxy.pod, PROXY_CONTAINER)
      : link?.target &&
        gatewayPod &&
        logs(link.target, "The gateway logs why it drops a call.", workloadOf(gatewayPod), PROXY_CONTAINER),
    isFar && home && exported
      ? describe(home, "Check that every pod listens on the Service's `targetPort`.", exported)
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
    const { title, clause, explanation } = wordingOf(failures);
    return {
      title,
      summary: `${capitalized(failingCalls(failures))} ${clause}.`,
      explanation,
      evidence: farEvidence(failures, outcomeNames(failures.flatMap(({ endings }) => endings))),
      fixes: [inquiry("Trace the calls", stepsFor(failures[0]))],
    };
  },
};
