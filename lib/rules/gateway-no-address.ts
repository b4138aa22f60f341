import {
  absent,
  asCode,
  describe,
  evidence,
  EXPORTED,
  fix,
  gatewayRoutes,
  gatewaysOf,
  hostOf,
  inquiry,
  linkPort,
  listedAsCode,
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
    fix(title, "Anyone who can reach those nodes can reach the gateway. The gateway still requires mTLS.", [
      {
        steps: [mergePatch(cluster, `On the gateway's Service, ${change}.`, service, { spec })],
        undo: [mergePatch(cluster, "Restore the Service.", service, { spec: before })],
        notes: [`To keep this after upgrades, also ${change} in the manifests of ${asCode(cluster.name)}.`],
      },
    ]);
  if (lanes.every((lane) => gateway.ports[lane]?.port === dialled(lane))) {
    const externalIPs = unique(routes.map(hostOf));
    return patching(`set \`externalIPs\` to ${listedAsCode(externalIPs)}`, { externalIPs }, { externalIPs: null });
  }
  const values = listedAsCode([
    "gateway.serviceType=NodePort",
    `gateway.nodePort=${dialled("traffic")}`,
    `gateway.probe.nodePort=${dialled("probe")}`,
  ]);
  if (
    !lanes.every((lane) => gateway.ports[lane] && dialled(lane) >= NODE_PORTS.least && dialled(lane) <= NODE_PORTS.most)
  )
    return inquiry(
      title,
      [describe(cluster, "Check who changed the Service.", service)],
      [`In the multicluster chart of ${asCode(cluster.name)}, set ${values}.`],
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
    summary: `Link ${asCode(path.link.metadata.name)} uses a node of ${asCode(cluster.name)}, but the gateway's Service has no NodePort.`,
    explanation:
      "The Service's type is `ClusterIP`. Calls are refused, unless something else on that node forwards them to the Service.",
    evidence: [
      evidence(cluster, service, "spec.type", service.spec.type ?? absent("the default is ClusterIP"), "NodePort"),
    ],
    fixes: [publish(path, gateway, routes)],
  };
}

function findBalancer({ cluster, service }: Gateway): Fix {
  return inquiry(
    "Find out why no load balancer is assigned",
    [describe(cluster, "Read the Service's Events.", service)],
    [
      "If no load balancer is available, set `gateway.serviceType=NodePort` in the multicluster chart, and link with `--gateway-addresses`.",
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
    summary: `The gateway's LoadBalancer in ${asCode(cluster.name)} has no address, so no Link to ${asCode(cluster.name)} can be generated.`,
    explanation: `${asCode(cluster.name)} exports Services, but no Link that was read points to it. Unless you give an address, linking fails with \`has no ingress addresses\`.`,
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
        summary: `The gateway's LoadBalancer in ${asCode(cluster.name)} has no address.`,
        explanation:
          "No load balancer serves the gateway's Service, and the Link's address is not a node's address. Calls time out, unless something outside Kubernetes forwards that address.",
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
