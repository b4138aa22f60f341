import {
  asCode,
  canonicalHost,
  create,
  describe,
  dnsNameOf,
  editLink,
  effectOfFailedForward,
  evidence,
  fix,
  gatewayRoutes,
  groupBy,
  inquiry,
  isUnmeshed,
  LINK_EDIT_DISTURBS,
  linkPort,
  LONGEST_NAME,
  MESHED_CALLERS_PASS,
  onRoute,
  remove,
  subjectOf,
  targetPortOf,
  tcpPorts,
  workloadBehind,
  type Effect,
  type Fault,
  type Fix,
  type GatewayLane,
  type LinkPath,
  type LinkRule,
  type Route,
  type Service,
} from "./kit";

const SUFFIX = "-headless";

/** A headless twin cannot follow a Service that selects no pods. */
function dialEndpoints(path: LinkPath, service: Service): Fix {
  const { source, link } = path;
  const title = "Put this Service's endpoints in the Link";
  const [subset, ...others] = source.get("Endpoints", service.metadata.namespace, service.metadata.name)?.subsets ?? [];
  const portOf = (lane: GatewayLane): number | undefined => {
    const own = tcpPorts(service).find(({ port }) => port === linkPort(link, lane));
    return own && subset?.ports.find(({ name }) => name === own.name)?.port;
  };
  const gatewayAddress = subset?.addresses.map(({ ip }) => ip).join(",");
  const change = { gatewayAddress, gatewayPort: portOf("traffic"), probePort: portOf("probe") };
  return gatewayAddress && change.gatewayPort !== undefined && others.length === 0 && path.addresses.length === 1
    ? fix(title, LINK_EDIT_DISTURBS, [editLink(path, "Put the Service's Endpoints in the Link.", change)])
    : inquiry(title, [describe(source, "Put the Service's endpoints in the Link's `gatewayAddress`.", service)]);
}

/** A ClusterIP cannot be taken off a Service, and the Link's credentials may use it, so a twin goes beside it. */
function headlessTwin(path: LinkPath, service: Service, routes: Route[]): Fix {
  const { source, link } = path;
  if (!service.spec.selector) return dialEndpoints(path, service);
  const pod = workloadBehind(source, service)?.spec;
  const podPort = (lane: GatewayLane): number | undefined => {
    const port = tcpPorts(service).find((one) => one.port === linkPort(link, lane));
    return port && targetPortOf(port, pod);
  };
  const twin = {
    kind: "Service",
    namespace: service.metadata.namespace,
    name: `${service.metadata.name.slice(0, LONGEST_NAME - SUFFIX.length)}${SUFFIX}`,
  };
  const ports = [
    { name: "data", port: podPort("traffic") },
    { name: "probe", port: podPort("probe") },
  ].filter(({ port }) => port !== undefined);
  const manifest = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: twin.name, namespace: twin.namespace },
    spec: { clusterIP: "None", selector: service.spec.selector, ports },
  };
  const gatewayAddress = (link.spec.gatewayAddress ?? "")
    .split(",")
    .map((entry) => (routes.some((route) => route.entry === canonicalHost(entry)) ? dnsNameOf(source, twin) : entry))
    .join(",");
  return fix(
    "Point the Link at a headless Service",
    `${LINK_EDIT_DISTURBS} When the pod is replaced, the Endpoints follow within a minute.`,
    [
      {
        steps: [
          create(
            source,
            "Add a headless Service (`clusterIP: None`) for the same pods. Its name resolves to the pod IPs.",
            manifest,
          ),
        ],
        undo: [remove(source, "Delete the headless Service.", twin)],
      },
      editLink(path, "Put the headless Service's name and the pod's own ports in the Link.", {
        gatewayAddress,
        gatewayPort: podPort("traffic"),
        probePort: podPort("probe"),
      }),
    ],
  );
}

function check(path: LinkPath, effect: Effect): Fault[] {
  const byService = groupBy(gatewayRoutes(path), (route) => route.clusterIpOf);
  return [...byService].flatMap(([service, both]): Fault[] => {
    const routes = both.filter(({ lane }) => lane === "traffic");
    if (!service || routes.length === 0) return [];
    const { source, link, controller } = path;
    const fault: Fault = {
      subject: `${path.id}/${subjectOf(source, service)}`,
      effect,
      places: routes.map((route) => onRoute(path, route)),
      summary: `Link ${asCode(link.metadata.name)} uses the ClusterIP of ${asCode(service.metadata.name)}. kube-proxy cannot forward to a ClusterIP.`,
      explanation:
        "The controller writes that ClusterIP into every mirror's Endpoints. Kubernetes does not support that, because " +
        `kube-proxy translates an address only once. ${MESHED_CALLERS_PASS}`,
      evidence: [
        evidence(source, service, "spec.clusterIP", service.spec.clusterIP, "None"),
        evidence(source, link, "spec.gatewayAddress", link.spec.gatewayAddress, "an address that is not a ClusterIP"),
      ],
      fixes: [headlessTwin(path, service, routes)],
    };
    // An unmeshed controller's probe goes through kube-proxy too.
    const isProbeLost = isUnmeshed(controller) && controller.probeService?.spec.type !== "ExternalName";
    const probes = isProbeLost ? both.filter(({ lane }) => lane === "probe") : [];
    return [fault, { ...fault, effect: "breaks", places: probes.map((route) => onRoute(path, route)) }];
  });
}

export const addressIsClusterIp: LinkRule = {
  scope: "link",
  code: "address-is-cluster-ip",
  title: "Endpoint is a ClusterIP",
  reads: { source: ["Service"] },
  check: (path) => check(path, "risk"),
  showsInCalls: "never",
  measured: { cause: "cluster-ip", check: (path) => check(path, effectOfFailedForward(path)) },
};
