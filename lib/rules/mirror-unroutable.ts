import {
  asCode,
  describe,
  effectOfFailedForward,
  inquiry,
  MESHED_CALLERS_PASS,
  OUTCOME_WORDS,
  placesOf,
  step,
  type ProbeRule,
} from "./kit";

export const mirrorUnroutable: ProbeRule = {
  scope: "probe",
  code: "mirror-unroutable",
  title: "kube-proxy does not forward",
  reads: { source: [] },
  alsoReads: { source: ["Endpoints"] },
  showsInCalls: "never",
  measured: {
    cause: "kube-proxy",
    check: (path, breaks) => {
      const { source, link } = path;
      return [
        {
          subject: path.id,
          effect: effectOfFailedForward(path),
          places: placesOf(path, breaks),
          summary: `A connection to a mirror's ClusterIP ${OUTCOME_WORDS[breaks[0].result.outcome]}. The gateway of ${asCode(link.metadata.name)} answers a direct connection.`,
          explanation: `kube-proxy cannot forward to a NodePort or load balancer address of its own cluster. ${MESHED_CALLERS_PASS}`,
          evidence: [],
          fixes: [
            inquiry("Give the Link an address that kube-proxy can forward to", [
              describe(
                source,
                "If the address belongs to a Service in this cluster, use a headless Service for the same pods, with the pods' own ports.",
                link,
              ),
              step(source, "Otherwise, check that kube-proxy is running.", [
                ["kubectl", "-n", "kube-system", "get", "pods", "-o", "wide"],
              ]),
            ]),
          ],
        },
      ];
    },
  },
};
