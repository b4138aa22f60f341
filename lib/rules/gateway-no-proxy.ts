import { inject, intoGateway, isMeshed, noProxyEvidence, subjectOf, type LinkRule } from "./kit";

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
        summary: `the gateway of ${cluster.name} runs without a Linkerd proxy, so nothing listens in its pod`,
        explanation:
          "The gateway is only a proxy beside a pause container. A pod that starts while the injector is down is Ready and answers nothing.",
        evidence: bare.map((one) => noProxyEvidence(cluster, one)),
        fixes: [inject(cluster, pod, "The gateway's pods restart.")],
      },
    ];
  },
};
