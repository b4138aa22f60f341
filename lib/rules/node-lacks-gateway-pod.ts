import {
  asCode,
  backendsOf,
  evidence,
  fix,
  gatewayRoutes,
  listed,
  listedAsCode,
  mergePatch,
  named,
  onRoute,
  ownerNotes,
  present,
  refOf,
  subjectOf,
  unique,
  type LinkRule,
} from "./kit";

export const nodeLacksGatewayPod: LinkRule = {
  scope: "link",
  code: "node-lacks-gateway-pod",
  title: "No gateway pod on this node",
  reads: { source: [], target: ["Service", "Node", "Endpoints"] },
  couldFail: "no mirror",
  explains: ["timed-out", "refused", "unreachable"],
  yieldsToHandshake: true,
  check: (path) => {
    const { gateway } = path;
    if (gateway?.service.spec.externalTrafficPolicy !== "Local") return [];
    const { cluster, service } = gateway;
    const hosting = (backendsOf(cluster, service)?.ready ?? []).map(({ nodeName }) => nodeName);
    if (hosting.length === 0 || !hosting.every(present)) return [];
    const routes = gatewayRoutes(path).filter(
      ({ arrival }) => arrival?.node && !arrival.heldBy && !hosting.includes(arrival.node.metadata.name),
    );
    if (routes.length === 0) return [];
    const nodes = unique(routes.map(({ arrival }) => arrival?.node?.metadata.name).filter(present));
    const policy = (externalTrafficPolicy: string): object => ({ spec: { externalTrafficPolicy } });
    return [
      {
        subject: `${path.id}/${subjectOf(cluster, service)}`,
        effect: "breaks",
        places: routes.map((route) => onRoute(path, route, "gateway")),
        summary: `Link ${asCode(path.link.metadata.name)} uses ${named("node", nodes)}, where no gateway pod runs. Traffic is not forwarded to other nodes.`,
        explanation: `With \`externalTrafficPolicy: Local\`, a node with no gateway pod drops the traffic. The gateway runs on ${listedAsCode(unique(hosting))}.`,
        evidence: [
          evidence(cluster, service, "spec.externalTrafficPolicy", "Local", "Cluster"),
          evidence(
            path.source,
            path.link,
            "spec.gatewayAddress",
            path.link.spec.gatewayAddress,
            `addresses of ${listed(unique(hosting))}`,
          ),
        ],
        fixes: [
          fix(
            "Let every node forward traffic",
            "The gateway sees node addresses instead of the callers' addresses. That matters if a policy lists networks.",
            [
              {
                steps: [mergePatch(cluster, "Set `externalTrafficPolicy` to `Cluster`.", service, policy("Cluster"))],
                undo: [mergePatch(cluster, "Set `externalTrafficPolicy` back to `Local`.", service, policy("Local"))],
                notes: ownerNotes(cluster, refOf(service), "set `gateway.serviceExternalTrafficPolicy=Cluster`"),
              },
            ],
          ),
        ],
      },
    ];
  },
};
