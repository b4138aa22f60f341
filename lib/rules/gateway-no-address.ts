import {
  absent,
  describe,
  evidence,
  EXPORTED,
  fix,
  gatewayRoutes,
  gatewaysOf,
  hostOf,
  inquiry,
  linkPort,
  listed,
  mergePatch,
  nodeWithAddress,
  onRoute,
  present,
  publishedAddresses,
  subjectOf,
  throughNodePorts,
  tunnelClients,
  unique,
  type ClusterView,
  type Fault,
  type Fix,
  type Gateway,
  type GatewayLane,
  type LinkPath,
  type LinkRule,
  type Route,
} from "./kit";

const NODE_PORTS = { least: 30_000, most: 32_767 };

function publish(path: LinkPath, gateway: Gateway, routes: Route[]): Fix {
  const { cluster, service } = gateway;
  const title = "Publish the gateway on the Link's ports";
  const dialled = (lane: GatewayLane): number => linkPort(path.link, lane) ?? 0;
  const lanes = ["traffic", "probe"] as const;
  const patching = (change: string, spec: object, before: object): Fix =>
    fix(title, "Whoever reaches those nodes can reach the gateway, which still demands mTLS.", [
      {
        steps: [mergePatch(cluster, `On the gateway's Service, ${change}.`, service, { spec })],
        undo: [mergePatch(cluster, "Put the Service back.", service, { spec: before })],
        notes: [`To keep it through upgrades, ${change} in the manifests of ${cluster.name} too.`],
      },
    ]);
  if (lanes.every((lane) => gateway.ports[lane]?.port === dialled(lane))) {
    const externalIPs = unique(routes.map(hostOf));
    return patching(`set externalIPs to ${listed(externalIPs)}`, { externalIPs }, { externalIPs: null });
  }
  const values = `gateway.serviceType=NodePort, gateway.nodePort=${dialled("traffic")} and gateway.probe.nodePort=${dialled("probe")}`;
  if (
    !lanes.every((lane) => gateway.ports[lane] && dialled(lane) >= NODE_PORTS.least && dialled(lane) <= NODE_PORTS.most)
  )
    return inquiry(
      title,
      [describe(cluster, "See who changed the Service.", service)],
      [`In ${cluster.name}'s multicluster chart, set ${values}.`],
    );
  const ports = service.spec.ports.map((port) => {
    const lane = lanes.find((one) => gateway.ports[one] === port);
    return lane ? { ...port, nodePort: dialled(lane) } : port;
  });
  return patching(`set ${values}`, { type: "NodePort", ports }, { type: "ClusterIP", ports: service.spec.ports });
}

function notPublished(path: LinkPath, gateway: Gateway, routes: Route[]): Fault {
  const { cluster, service } = gateway;
  return {
    subject: path.id,
    effect: "suspect",
    places: routes.map((route) => onRoute(path, route)),
    summary: `the Link dials a node of ${cluster.name}, where the gateway's Service has no NodePort`,
    explanation:
      "The Service is of type ClusterIP. Unless something else on that node relays to it, calls are refused.",
    evidence: [
      evidence(cluster, service, "spec.type", service.spec.type ?? absent("the default is ClusterIP"), "NodePort"),
    ],
    fixes: [publish(path, gateway, routes)],
  };
}

function findBalancer({ cluster, service }: Gateway): Fix {
  return inquiry(
    "Find out why no balancer is assigned",
    [describe(cluster, "Read the Service's Events.", service)],
    [
      "With no load balancer to be had, set gateway.serviceType=NodePort in the multicluster chart, and link with --gateway-addresses.",
    ],
  );
}

/** A cluster that only calls often has an idle gateway, so it takes an export to make this a fault. */
function cannotBeLinked(cluster: ClusterView): Fault[] {
  const exportsSomething = cluster.all("Service").some(({ metadata }) => metadata.labels?.[EXPORTED] === "true");
  const gateways = gatewaysOf(cluster);
  const isPending = ({ service }: Gateway): boolean =>
    service.spec.type === "LoadBalancer" && publishedAddresses(service).length === 0;
  if (cluster.isRendered || !exportsSomething || !gateways.every(isPending) || tunnelClients(cluster).length > 0)
    return [];
  return gateways.map((gateway) => ({
    subject: subjectOf(cluster, gateway.service),
    effect: "risk",
    places: [{ lane: "traffic", into: "loadbalancer", link: undefined, offPath: true }],
    summary: `the gateway's LoadBalancer in ${cluster.name} has no address, so no Link to it can be generated`,
    explanation:
      'The cluster exports Services, and no Link that was read leads to it. Linking fails with "has no ingress addresses" unless it is given one.',
    evidence: [evidence(cluster, gateway.service, "status.loadBalancer.ingress", undefined, "an address")],
    fixes: [findBalancer(gateway)],
  }));
}

export const gatewayNoAddress: LinkRule = {
  scope: "link",
  code: "gateway-no-address",
  title: "Gateway has no address",
  reads: { source: [], target: ["Service", "Node"] },
  alsoReads: { source: ["Pod", "Deployment", "Tunnel"] },
  couldFail: "no mirror",
  explains: "any",
  doubtsAddress: true,
  checkUnlinked: cannotBeLinked,
  check: (path) => {
    const { gateway } = path;
    if (!gateway || gateway.service.spec.type === "NodePort" || publishedAddresses(gateway.service).length > 0)
      return [];
    const wantsBalancer = gateway.service.spec.type === "LoadBalancer";
    // A ClusterIP gateway is normal behind a relay. A Link that dials one of the nodes was made for NodePorts.
    const routes = gatewayRoutes(path).filter(
      (route) => route.isExternal && (wantsBalancer || nodeWithAddress(gateway.cluster, hostOf(route)) !== undefined),
    );
    if (routes.length === 0) return [];
    if (!wantsBalancer) return [notPublished(path, gateway, routes)];
    const { cluster, service } = gateway;
    return [
      {
        subject: path.id,
        effect: "suspect",
        places: routes.map((route) => onRoute(path, route)),
        summary: `the gateway's LoadBalancer in ${cluster.name} has no address`,
        explanation:
          "No balancer serves the gateway's Service, and the Link's address is no node's. Unless something outside Kubernetes forwards that address, calls time out.",
        evidence: [
          evidence(
            cluster,
            service,
            "status.loadBalancer.ingress",
            undefined,
            path.link.spec.gatewayAddress ?? "an address",
          ),
        ],
        fixes: [findBalancer(gateway), throughNodePorts(path, gateway)].filter(present),
      },
    ];
  },
};
