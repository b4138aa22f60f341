import {
  asCode,
  authorizeOnRoute,
  describe,
  failingCalls,
  farEvidence,
  inquiry,
  logs,
  present,
  PROXY_CONTAINER,
  qualifiedName,
  step,
  subjectOfFailure,
  usesGatewayPath,
  workloadOf,
  type TrafficRule,
} from "./kit";

const REASONS = {
  denied: {
    title: "Policy denies real calls",
    verb: "denies",
    policyKind: "route",
    explanation:
      "No authorization allows this client on that Server or route. HTTP calls get 403, and other connections are closed.",
    kinds: "authorizationpolicies.policy.linkerd.io,httproutes.policy.linkerd.io",
    advice: "Add an AuthorizationPolicy for that Server or route, unless the denial is intended.",
  },
  "no-route": {
    title: "No route for real calls",
    verb: "has no route for",
    policyKind: "route",
    explanation: "When a Server has routes, the proxy returns 404 for a call that matches none of them.",
    kinds: "httproutes.policy.linkerd.io",
    advice:
      "Add a route that matches these calls, and authorize the route. The Server's routes may also be in `gateway.networking.k8s.io`.",
  },
  "rate-limited": {
    title: "Real calls are rate-limited",
    verb: "rate-limits",
    policyKind: "HTTPLocalRateLimitPolicy",
    explanation: "The proxy returns 429 for calls over the limit.",
    kinds: "httplocalratelimitpolicies.policy.linkerd.io",
    advice: "Raise the limit, or add an override for this client.",
  },
};

export const callsRejected: TrafficRule = {
  scope: "traffic",
  code: "calls-rejected",
  title: "Policy rejects real calls",
  reads: { source: [] },
  subjectOf: (failure) => {
    const { refusal } = failure.stop;
    return refusal && `${subjectOfFailure(failure)}/${refusal.reason}/${refusal.server ?? "default"}`;
  },
  describe: (failures) => {
    const [{ stop, mirror }] = failures;
    const [{ refusal, into }, [proxy]] = [stop, stop.seenBy];
    if (!refusal || !proxy) throw new Error("A refusal is always counted by a proxy.");
    const { cluster, pod } = proxy;
    const { title, verb, policyKind, explanation, kinds, advice } = REASONS[refusal.reason];
    const { namespace } = pod.metadata;
    const server = refusal.server ? { kind: "Server", namespace, name: refusal.server } : undefined;
    const who = server
      ? `Server ${asCode(qualifiedName(server))}`
      : `The default policy of ${asCode(qualifiedName(workloadOf(pod)))}`;
    const policy = refusal.policy ? ` (${policyKind} ${asCode(refusal.policy)})` : "";
    const asGateway = into === "pods" && usesGatewayPath(mirror);
    const route = [...cluster.inNamespace("HTTPRoute", namespace), ...cluster.inNamespace("GRPCRoute", namespace)].find(
      ({ metadata }) => refusal.reason === "denied" && metadata.name === refusal.policy,
    );
    return {
      title,
      summary: `${who} in ${asCode(cluster.name)} ${verb} ${failingCalls(failures)}${policy}.`,
      explanation: `${explanation}${asGateway ? " The pods see the gateway's identity for every caller in another cluster." : ""}`,
      evidence: farEvidence(failures, `${refusal.reason}: ${refusal.client ?? "a client with no identity"}`),
      fixes: [
        ...(route && refusal.client ? [authorizeOnRoute(cluster, route, refusal.client)] : []),
        inquiry(
          "Check the policy that rejects the calls",
          [
            server && describe(cluster, "Read the Server.", server),
            step(cluster, `Read the policies in namespace ${asCode(namespace)}.`, [
              ["kubectl", "-n", namespace, "get", kinds, "-o", "yaml"],
            ]),
            refusal.reason === "denied" && logs(cluster, "The proxy logs each denial.", pod, PROXY_CONTAINER),
          ].filter(present),
          [`${advice} The client is ${refusal.client ? asCode(refusal.client) : "not meshed"}.`],
        ),
      ],
    };
  },
};
