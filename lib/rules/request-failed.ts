import {
  asCode,
  describe,
  hasFailed,
  inquiry,
  logs,
  measuredEvidence,
  onMirror,
  OUTCOME_WORDS,
  present,
  probeName,
  PROXY_CONTAINER,
  qualifiedName,
  resultText,
  subjectOf,
  usesGatewayPath,
  workloadOf,
  type ClusterRule,
} from "./kit";

export const requestFailed: ClusterRule = {
  scope: "cluster",
  code: "request-failed",
  title: "A real request fails",
  reads: { source: [] },
  isLastResort: true,
  check: ({ cluster, mirrors }, measurements) =>
    mirrors.flatMap((mirror) => {
      const { service, link, exported } = mirror;
      const result = measurements.request(mirror);
      if (!result || !measurements.counts(result) || !hasFailed(result)) return [];
      const reachesGateway = link && usesGatewayPath(mirror) && measurements.proofs(link, "traffic");
      const gatewayPod = link?.gateway?.pods[0];
      const steps = [
        link?.target &&
          gatewayPod &&
          logs(
            link.target,
            "The gateway logs why it rejects or drops a call.",
            workloadOf(gatewayPod),
            PROXY_CONTAINER,
          ),
        link?.target && exported
          ? describe(link.target, "Check that the pods listen on the Service's `targetPort`.", exported)
          : describe(cluster, "Check the mirror.", service),
      ];
      return {
        subject: subjectOf(cluster, service),
        effect: "breaks",
        places: [{ ...onMirror(mirror, reachesGateway ? "service" : "mirror"), confirmedBy: result }],
        summary: `A real request to ${asCode(qualifiedName(service))} ${OUTCOME_WORDS[result.outcome]}.`,
        explanation: reachesGateway
          ? "A handshake reaches the gateway, so the call fails after the gateway or in the caller's own proxy. No cause was found."
          : "No object or probe shows which hop fails.",
        evidence: [
          measuredEvidence(
            cluster,
            service,
            `${probeName(result.target)}, from ${result.origin.label}`,
            resultText(result),
            "a status below 400",
          ),
        ],
        fixes: [inquiry("Trace the call", steps.filter(present))],
      };
    }),
};
