import { backendsOf } from "../cluster/endpoints";
import { refOf } from "../model/objects";
import { deploymentBehind, notRunning } from "./shared/not-running";
import type { LinkRule } from "./shared/rule";
import { intoGateway } from "./shared/places";
import { subjectOf } from "./shared/evidence";

export const gatewayNotReady: LinkRule = {
  scope: "link",
  code: "gateway-not-ready",
  title: "Gateway has no ready pod",
  reads: { source: [], target: ["Service", "Endpoints"] },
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
        ...notRunning(cluster, pods, deploymentBehind(cluster, service), refOf(service)),
      },
    ];
  },
};
