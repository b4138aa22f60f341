import { backendsOf, intoGateway, notServing, subjectOf, type LinkRule } from "./kit";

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
        summary: `the gateway of ${cluster.name} has no ready pod`,
        explanation: "Every mirror that goes through this gateway fails until one is ready.",
        ...notServing(cluster, service, pods),
      },
    ];
  },
};
