import { asCode, backendsOf, intoGateway, notServing, subjectOf, type LinkRule } from "./kit";

export const gatewayNotReady: LinkRule = {
  scope: "link",
  code: "gateway-not-ready",
  title: "Gateway has no ready pod",
  reads: { source: [], target: ["Service", "Endpoints"] },
  alsoReads: { target: ["Deployment", "Pod"] },
  couldFail: "no mirror",
  explains: ["refused", "timed-out", "unreachable", "reset", "bad-status"],
  yieldsToHandshake: true,
  check: (path) => {
    if (!path.gateway) return [];
    const { cluster, service, pods } = path.gateway;
    if (backendsOf(cluster, service)?.ready.length !== 0) return [];
    return [
      {
        subject: subjectOf(cluster, service),
        effect: "breaks",
        places: intoGateway(path),
        summary: `The gateway of ${asCode(cluster.name)} has no ready pod.`,
        explanation: "Every mirror that uses this gateway fails until a gateway pod is ready.",
        ...notServing(cluster, service, pods),
      },
    ];
  },
};
