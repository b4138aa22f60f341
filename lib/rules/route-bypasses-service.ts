import {
  annotateExports,
  annotationField,
  asCode,
  ClusterView,
  configureEnvoy,
  describe,
  EDGE_BALANCING_DISTURBS,
  edgeRoutesInto,
  ENVOY_GATEWAY_GROUP,
  envoyRouting,
  evidence,
  fix,
  gatewayClassOf,
  groupBy,
  INJECT,
  inject,
  inquiry,
  isEnvoyGatewayPod,
  isInIngressMode,
  isMeshed,
  listed,
  listedAsCode,
  meshGatewayPods,
  noProxyEvidence,
  onCallsTo,
  onlyController,
  podsOfGateway,
  ROUTES,
  SERVICE_UPSTREAM,
  subjectOf,
  TRAEFIK_ROUTE_UPSTREAM,
  type ClusterRule,
  type EdgeRoute,
  type Evidence,
  type Fault,
  type Fix,
  type IngressProduct,
  type MirrorPath,
  type NonEmpty,
  type Pod,
} from "./kit";

/** Implementations that serve all their Gateways from one workload, and take the option on the Service. */
const SHARED: Record<string, { product: IngressProduct; key: string } | undefined> = {
  "traefik.io": { product: "traefik", key: TRAEFIK_ROUTE_UPSTREAM },
  "konghq.com": { product: "kong", key: SERVICE_UPSTREAM.kong },
};
/** They dial Endpoints unless a setting that is not read says otherwise. */
const DIAL_ENDPOINTS = ["gateway.nginx.org", "projectcontour.io", "kgateway.dev", "istio.io"];

/** How one implementation dials some mirrors. */
interface Implementation {
  pods: Pod[];
  /** Those that it is not known to dial by their ClusterIP. */
  bypassed: MirrorPath[];
  isCertain: boolean;
  evidence: Evidence[];
  fix: (bare: Pod | undefined) => Fix;
}

const TITLES = {
  dial: "Make the Gateway use the ClusterIP",
  mesh: "Mesh the Gateway, and make it use the ClusterIP",
};

function disturbsOf(bare: Pod | undefined): string {
  return `${bare ? "Restarts the Gateway's pods. " : ""}${EDGE_BALANCING_DISTURBS}`;
}

function byEnvoy(
  cluster: ClusterView,
  { route, gateway }: EdgeRoute,
  pods: Pod[],
  routed: MirrorPath[],
): Implementation {
  const routing = envoyRouting(cluster, route, gateway);
  const { dialsClusterIp, holder } = routing;
  const title = (bare: Pod | undefined): string => (bare ? TITLES.mesh : TITLES.dial);
  return {
    pods,
    bypassed: dialsClusterIp ? [] : routed,
    isCertain: dialsClusterIp === false,
    evidence:
      holder && !dialsClusterIp
        ? [evidence(cluster, holder, "spec.routingType", holder.spec.routingType, "Service")]
        : [],
    fix: (bare) =>
      // A new EnvoyProxy could take the place of one that was not read.
      !holder && dialsClusterIp === undefined
        ? inquiry(title(bare), [
            describe(
              cluster,
              `In the EnvoyProxy of this Gateway or its class, set \`routingType\` to \`Service\`${bare ? `, and annotate the pods with ${asCode(`${INJECT}=enabled`)}` : ""}.`,
              gateway,
            ),
          ])
        : fix(title(bare), disturbsOf(bare), [
            ...configureEnvoy(cluster, gateway, routing, { clusterIp: !dialsClusterIp, injection: bare }),
            { notes: dialsClusterIp ? [] : ["`routingType` needs Envoy Gateway 1.1 or later."] },
          ]),
  };
}

function byAnnotation(
  cluster: ClusterView,
  { route }: EdgeRoute,
  pods: Pod[],
  key: string,
  routed: MirrorPath[],
): Implementation {
  const isOnGlobally = pods.some(({ spec }) =>
    spec.containers.some(({ args }) => args.some((arg) => /kubernetesgateway\.nativelbbydefault(=true)?$/i.test(arg))),
  );
  const bypassed = routed.filter(
    ({ service }) => (service.metadata.annotations?.[key] ?? String(isOnGlobally)) !== "true",
  );
  return {
    pods,
    bypassed,
    // Kong has its global option in a CRD.
    isCertain: pods.length > 0 && key === TRAEFIK_ROUTE_UPSTREAM,
    evidence: bypassed.map(({ service }) =>
      evidence(cluster, service, annotationField(key), service.metadata.annotations?.[key], "true"),
    ),
    fix: (bare) =>
      fix(bare ? TITLES.mesh : TITLES.dial, disturbsOf(bare), [
        bare ? inject(cluster, bare, "") : {},
        ...(annotateExports(bypassed, key) ?? [
          {
            steps: [
              describe(
                cluster,
                `Annotate each exported Service behind this route with ${asCode(`${key}=true`)}.`,
                route,
              ),
            ],
          },
        ]),
      ]),
  };
}

function byOther(
  cluster: ClusterView,
  { route, gateway }: EdgeRoute,
  pods: Pod[],
  bypassed: MirrorPath[],
): Implementation {
  const advice =
    "Turn on the Gateway implementation's option to use a Service's ClusterIP, such as `useClusterIP` in NGINX Gateway Fabric. " +
    `If there is no such option, inject the Gateway's pods with ${asCode(`${INJECT}=ingress`)}. Then make the route set the \`l5d-dst-override\` header to the mirror's full name and port.` +
    (pods.length > 0 ? "" : " A load balancer outside the cluster needs a meshed reverse proxy as its backend.");
  return {
    pods,
    bypassed,
    isCertain: false,
    evidence: [],
    fix: (bare) =>
      bare
        ? fix(TITLES.mesh, disturbsOf(bare), [meshGatewayPods(cluster, gateway, bare), { notes: [advice] }])
        : inquiry(TITLES.dial, [describe(cluster, advice, route)]),
  };
}

function implementationOf(cluster: ClusterView, edge: EdgeRoute, routed: MirrorPath[]): Implementation {
  const own = podsOfGateway(cluster, edge);
  const [vendor = ""] = (gatewayClassOf(cluster, edge)?.spec.controllerName ?? edge.controllerName ?? "").split("/");
  if (vendor === ENVOY_GATEWAY_GROUP || own.some(isEnvoyGatewayPod)) return byEnvoy(cluster, edge, own, routed);
  const shared = Object.hasOwn(SHARED, vendor) ? SHARED[vendor] : undefined;
  // A cloud's balancer has no pod that could hold a proxy.
  const isInDoubt = DIAL_ENDPOINTS.includes(vendor) || (vendor !== "" && own.length === 0 && cluster.hasRead("Pod"));
  if (!shared) return byOther(cluster, edge, own, isInDoubt ? routed : []);
  const pods = own.length > 0 ? own : (onlyController(cluster, shared.product)?.pods ?? []);
  return byAnnotation(cluster, edge, pods, shared.key, routed);
}

/** In ingress mode a proxy routes by this header. An implementation's own filter may set it too. */
function mayNameTheMirror({ route }: EdgeRoute): boolean {
  return route.spec.rules
    .flatMap(({ filters = [] }) => filters)
    .some(
      ({ type, requestHeaderModifier: { set = [], add = [] } = {} }) =>
        type === "ExtensionRef" || [...set, ...add].some(({ name }) => name.toLowerCase() === "l5d-dst-override"),
    );
}

function faultOf(cluster: ClusterView, edge: EdgeRoute, routed: NonEmpty<MirrorPath>): Fault | undefined {
  const { route, gateway } = edge;
  const { pods, bypassed, isCertain, ...implementation } = implementationOf(cluster, edge, routed);
  const [{ namedCaller }] = routed;
  // A named caller is judged alone.
  if (namedCaller.length > 0 && !namedCaller.some((pod) => pods.includes(pod))) return undefined;
  const [bare] = pods.some(isMeshed) ? [] : pods;
  const routesByHeader = pods.some((pod) => isInIngressMode(cluster, pod));
  const mirrors = bare ? routed : routesByHeader && mayNameTheMirror(edge) ? [] : bypassed;
  if (mirrors.length === 0) return undefined;
  const names = mirrors.map(({ service }) => service.metadata.name);
  const isSure = !!bare || (isCertain && !routesByHeader);
  return {
    subject: `${subjectOf(cluster, route)}/${route.kind}/${gateway.name}`,
    effect: !isSure ? "suspect" : namedCaller.length > 0 ? "breaks" : "degrades",
    places: mirrors.map((mirror) => onCallsTo(mirror, "mirror")),
    summary: bare
      ? `${route.kind} ${asCode(route.metadata.name)} routes to ${listedAsCode(names)}, but Gateway ${asCode(gateway.name)} has no Linkerd proxy.`
      : `For ${route.kind} ${asCode(route.metadata.name)}, Gateway ${asCode(gateway.name)} ${isSure ? "connects" : "may connect"} to the Endpoints of ${listedAsCode(names)}, not to the ClusterIP.`,
    explanation:
      "A proxy learns the gateway's identity and the remote name only from the mirror's ClusterIP. So calls through this route fail, while calls from meshed pods work." +
      (isSure
        ? ""
        : " Some of the Gateway's settings were not read. Ignore this if one of them makes the Gateway use the ClusterIP."),
    evidence: [
      evidence(
        cluster,
        route,
        "spec.rules[].backendRefs",
        listed(names),
        "a Service that is reached by its ClusterIP, through a proxy",
      ),
      ...implementation.evidence,
      ...(bare ? [noProxyEvidence(cluster, bare)] : []),
    ],
    fixes: [implementation.fix(bare)],
  };
}

export const routeBypassesService: ClusterRule = {
  scope: "cluster",
  code: "route-bypasses-service",
  title: "Gateway skips the ClusterIP",
  reads: { source: ["Service"] },
  alsoReads: {
    source: [...ROUTES, "Gateway", "GatewayClass", "EnvoyProxy", "BackendTrafficPolicy", "Namespace", "Pod"],
  },
  // Unread settings already give a `suspect` fault, and split-backend-empty withholds green when routes are unread.
  couldFail: "no mirror",
  showsInCalls: "never",
  check: ({ cluster, mirrors }) => {
    const routed = mirrors.flatMap((mirror) =>
      edgeRoutesInto(cluster, mirror.service).map((edge) => ({ edge, mirror })),
    );
    return [...groupBy(routed, ({ edge }) => edge)].flatMap(
      ([edge, [first, ...others]]) =>
        faultOf(cluster, edge, [first.mirror, ...others.map(({ mirror }) => mirror)]) ?? [],
    );
  },
};
