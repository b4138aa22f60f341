import { asCode, inject, intoGateway, isMeshed, noProxyEvidence, restartImpact, subjectOf, type LinkRule } from "./kit";

export const gatewayNoProxy: LinkRule = {
  scope: "link",
  code: "gateway-no-proxy",
  title: "Gateway has no proxy",
  reads: { source: [], target: ["Service", "Pod"] },
  couldFail: "no mirror",
  explains: ["refused", "reset"],
  yieldsToHandshake: true,
  check: (path) => {
    if (!path.gateway) return [];
    const { cluster, service, pods } = path.gateway;
    const bare = pods.filter((pod) => !isMeshed(pod));
    const [pod] = bare;
    if (!pod) return [];
    return [
      {
        subject: subjectOf(cluster, service),
        effect: bare.length === pods.length ? "breaks" : "degrades",
        places: intoGateway(path),
        summary: `The gateway of ${asCode(cluster.name)} has no Linkerd proxy, so nothing listens in its pod.`,
        explanation:
          "The gateway is only a proxy next to a pause container. A gateway pod that starts while the injector is down becomes Ready, but answers nothing.",
        evidence: bare.map((one) => noProxyEvidence(cluster, one)),
        fixes: [inject(cluster, pod, restartImpact(cluster, [pod]))],
      },
    ];
  },
};
