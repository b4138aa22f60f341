import {
  asCode,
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

function workarounds(path: LinkPath, gateway: Gateway): Fix[] {
  return [
    inquiry(
      "Fix the load balancer's node registration",
      [describe(gateway.cluster, "Read the Service's Events.", gateway.service)],
      [
        "In the cloud console, check which nodes the load balancer has and why its health check fails. The security group must let the load balancer reach the NodePorts.",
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
      summary: `The gateway's load balancer has no backend. Every ready node of ${asCode(cluster.name)} is excluded from load balancers.`,
      explanation:
        "A load balancer does not register a node with this label. A load balancer that sends directly to pods is not affected. A probe from the calling cluster can confirm this.",
      evidence: [
        ...nodes
          .slice(0, MOST_NODES)
          .map((node) => evidence(cluster, node, labelField(NOT_BALANCED_LABEL), "present", "absent")),
        evidence(cluster, service, "spec.type", "LoadBalancer", "a load balancer with at least one node"),
      ],
      fixes: [
        fix(
          `Let load balancers use ${asCode(first.metadata.name)}`,
          `Every load balancer in ${asCode(cluster.name)} starts to send traffic to ${asCode(first.metadata.name)}.`,
          [setMetadata(cluster, first, "labels", { [NOT_BALANCED_LABEL]: null })],
        ),
        ...workarounds(path, gateway),
      ],
    },
  ];
}

export const balancerNoBackends: LinkRule = {
  scope: "link",
  code: "balancer-no-backends",
  title: "Load balancer has no backend",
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
        summary: `${failedConnection(path, breaks)} The NodePort behind the load balancer answers.`,
        explanation:
          "The load balancer accepts the connection but does not pass it to the gateway. Either the load balancer has no healthy node, or it changes the traffic.",
        evidence: [],
        fixes: path.gateway ? workarounds(path, path.gateway) : [],
      },
    ],
  },
};
