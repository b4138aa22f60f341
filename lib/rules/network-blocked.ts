import {
  controlledLeg,
  describe,
  editLink,
  evidence,
  failedConnection,
  fix,
  gatewayPolicyHint,
  gatewayRoutes,
  inquiry,
  isNodeReady,
  LINK_EDIT_DISTURBS,
  listed,
  logs,
  mirrorPolicyHints,
  onRoute,
  placesOf,
  present,
  resultAt,
  sourceRangesHint,
  step,
  unique,
  type Break,
  type Fault,
  type Fix,
  type LinkPath,
  type LinkRule,
  type ProbeOutcome,
  type Route,
} from "./kit";

const MEANINGS: Partial<Record<ProbeOutcome, string>> = {
  refused: "Nothing listens there, or a firewall rejects it.",
  "timed-out": "A firewall drops it, or the machine is down.",
  unreachable: "There is no route to that address, or the machine is down.",
  reset:
    "Something takes the connection and has no gateway behind it, or the gateway has another identity than the Link says.",
};

function whereToLook(path: LinkPath, routes: Route[]): Fix {
  const { source, link, gateway } = path;
  const client = routes.map((route) => controlledLeg(route)?.last).find((end) => end?.host);
  const ports = listed(unique(routes.map(({ port }) => port)));
  const ranges = gateway?.service.spec.loadBalancerSourceRanges ?? [];
  const steps = [
    client?.host &&
      logs(
        client.host.cluster,
        "A tunnel's ports are open only while its client is connected. See whether it is.",
        client.host.workload,
        client.container,
      ),
    gateway && describe(gateway.cluster, "Check the gateway Service's ports, endpoints and Events.", gateway.service),
    gateway &&
      step(gateway.cluster, "Look for a policy that shuts the gateway off.", [
        ["kubectl", "-n", gateway.service.metadata.namespace, "get", "networkpolicies"],
      ]),
    !gateway && describe(source, "Check that the Link has the gateway's current address and ports.", link),
  ];
  return inquiry(`Open TCP port ${ports} to ${source.name}`, steps.filter(present), [
    `Every firewall and security group on the way must let ${source.name}'s nodes and pods reach TCP port ${ports}.`,
    ...(ranges.length > 0 ? [`The gateway's loadBalancerSourceRanges admit only ${ranges.join(", ")}.`] : []),
  ]);
}

/** If other entries of the Link still work, the quickest relief is to do without the dead ones. */
function fixesFor(path: LinkPath, routes: Route[]): Fix[] {
  const dead = unique(routes.map(({ entry }) => entry));
  const alive = unique(path.addresses.map(({ entry }) => entry)).filter((entry) => !dead.includes(entry));
  const relief = fix(`Take ${listed(dead)} out of the Link`, LINK_EDIT_DISTURBS, [
    editLink(path, "Keep the addresses that answer. Undo this once the others do.", {
      gatewayAddress: alive.join(","),
    }),
  ]);
  return [...(alive.length > 0 ? [relief] : []), whereToLook(path, routes)];
}

function whereItLies({ route, into, witnesses }: Break): string | undefined {
  const passes = (role: Parameters<typeof resultAt>[1]): boolean => resultAt(witnesses, role)?.outcome === "passed";
  if (into === "gateway" && route.hops.length > 1) return "The gateway's own pod fails from inside its cluster too.";
  if (passes("entry-from-target"))
    return "The same address answers from inside the target cluster, so the fault lies between the clusters.";
  if (passes("tunnel-server")) return "The tunnel server's pod answers, so the fault lies in front of it.";
  if (passes("gateway")) return "The gateway's own pod answers, so the fault lies in front of it.";
  return controlledLeg(route) && "The break can be at any hop of the tunnel from here on.";
}

function nodesNotReady(path: LinkPath): Fault[] {
  const routes = gatewayRoutes(path).filter(({ arrival }) => arrival?.node && !isNodeReady(arrival.node));
  const nodes = unique(routes.map(({ arrival }) => arrival?.node).filter(present));
  const { target } = path;
  if (!target || nodes.length === 0) return [];
  return [
    {
      subject: path.id,
      effect: "suspect",
      places: routes.map((route) => onRoute(path, route)),
      summary: `the Link dials ${listed(unique(routes.map(({ entry }) => entry)))}, and ${listed(nodes.map(({ metadata }) => metadata.name))} there is not ready`,
      explanation: "A node that is down takes its share of the calls with it.",
      evidence: nodes.map((node) =>
        evidence(
          target,
          node,
          "status.conditions[Ready]",
          node.status.conditions.find(({ type }) => type === "Ready")?.status,
          "True",
        ),
      ),
      fixes: fixesFor(path, routes),
    },
  ];
}

export const networkBlocked: LinkRule = {
  scope: "link",
  code: "network-blocked",
  title: "Port does not answer",
  reads: { source: [] },
  alsoReads: {
    source: ["NetworkPolicy", "ConfigMap", "Deployment", "Endpoints", "Namespace", "Node", "Pod"],
    target: ["NetworkPolicy", "ConfigMap", "Deployment", "Endpoints", "Namespace", "Pod", "Service"],
  },
  explains: ["refused", "timed-out", "unreachable"],
  check: (path) =>
    [nodesNotReady, sourceRangesHint, gatewayPolicyHint, mirrorPolicyHints].flatMap((hint) => hint(path)),
  measured: {
    cause: "network",
    check: (path, breaks) => {
      const isHidden =
        breaks.every(({ route }) => route.lane === "traffic") &&
        "Linkerd's own check tests only the probe port, so it does not see this.";
      return [
        {
          subject: path.id,
          effect: "breaks",
          places: placesOf(path, breaks),
          summary: failedConnection(path, breaks),
          explanation: [MEANINGS[breaks[0].result.outcome], whereItLies(breaks[0]), isHidden].filter(present).join(" "),
          evidence: [],
          fixes: fixesFor(
            path,
            breaks.map(({ route }) => route),
          ),
        },
      ];
    },
  },
};
