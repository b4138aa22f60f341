import {
  describe,
  evidence,
  failedConnection,
  fix,
  gatewayRoutes,
  inquiry,
  isNodeReady,
  labelField,
  NOT_BALANCED_LABEL,
  onRoute,
  placesOf,
  present,
  setMetadata,
  subjectOf,
  throughNodePorts,
  type Fault,
  type Fix,
  type Gateway,
  type LinkPath,
  type LinkRule,
} from "./kit";

const MOST_NODES = 3;

function waysRound(path: LinkPath, gateway: Gateway): Fix[] {
  return [
    inquiry(
      "Mend the balancer's node registration",
      [describe(gateway.cluster, "Read the Service's Events.", gateway.service)],
      [
        "In the cloud's console, see which nodes the balancer has and why its health check fails. Its security group must let it reach the NodePorts.",
      ],
    ),
    throughNodePorts(path, gateway),
  ].filter(present);
}

function everyNodeExcluded(path: LinkPath): Fault[] {
  const { gateway } = path;
  const routes = gatewayRoutes(path).filter(({ arrival }) => arrival?.kind === "loadbalancer");
  const nodes = gateway?.cluster.all("Node").filter(isNodeReady) ?? [];
  const [first] = nodes;
  if (!gateway || !first || nodes.some(({ metadata }) => metadata.labels?.[NOT_BALANCED_LABEL] === undefined))
    return [];
  const { cluster, service } = gateway;
  return [
    {
      subject: subjectOf(cluster, service),
      effect: "suspect",
      places: routes.map((route) => onRoute(path, route, "gateway")),
      summary: `every ready node of ${cluster.name} is excluded from balancers, so the gateway's has no backend`,
      explanation:
        "A balancer registers no node with this label. One that sends straight to pods does not mind; a probe from the calling cluster tells.",
      evidence: [
        ...nodes
          .slice(0, MOST_NODES)
          .map((node) => evidence(cluster, node, labelField(NOT_BALANCED_LABEL), "present", "absent")),
        evidence(cluster, service, "spec.type", "LoadBalancer", "one with a node behind it"),
      ],
      fixes: [
        fix(`Let balancers use ${first.metadata.name}`, "Every balancer of the cluster sends traffic to that node.", [
          setMetadata(cluster, first, "labels", { [NOT_BALANCED_LABEL]: null }),
        ]),
        ...waysRound(path, gateway),
      ],
    },
  ];
}

export const balancerNoBackends: LinkRule = {
  scope: "link",
  code: "balancer-no-backends",
  title: "Balancer has no backend",
  reads: { source: [], target: ["Service", "Node"] },
  couldFail: "no mirror",
  explains: ["refused", "timed-out", "unreachable", "reset", "bad-status"],
  check: everyNodeExcluded,
  measured: {
    cause: "balancer",
    check: (path, breaks) => [
      {
        subject: path.id,
        effect: "breaks",
        places: placesOf(path, breaks),
        summary: `${failedConnection(path, breaks)}, while the NodePort behind that balancer answers`,
        explanation:
          "The balancer takes the connection and does not get it to the gateway: it has no healthy node, or it changes the stream on the way.",
        evidence: [],
        fixes: path.gateway ? waysRound(path, path.gateway) : [],
      },
    ],
  },
};
