import {
  annotateExports,
  annotationField,
  asCode,
  controllerOfIngress,
  describe,
  EDGE_BALANCING_DISTURBS,
  evidence,
  fix,
  groupBy,
  ingressesInto,
  inject,
  inquiry,
  isInIngressMode,
  isMeshed,
  listed,
  listedAsCode,
  NGINX_GLOBAL_UPSTREAM,
  noProxyEvidence,
  onCallsTo,
  present,
  restartImpact,
  SERVICE_UPSTREAM,
  setMetadata,
  settingsOf,
  subjectOf,
  tagOf,
  unique,
  workloadOf,
  type ClusterRule,
  type ClusterView,
  type Edit,
  type Fault,
  type Fix,
  type Ingress,
  type IngressController,
  type MirrorPath,
} from "./kit";

/** These products take the option on the Service, and the others on the Ingress. */
function isSetOnService({ product }: IngressController): boolean {
  return product === "traefik" || product === "kong";
}

/** Whether the option is on for every route. Undefined when the place where it would be was not read. */
function isOnGlobally(cluster: ClusterView, { product, pods: [pod] }: IngressController): boolean | undefined {
  if (!pod) return undefined;
  const args = pod.spec.containers.flatMap((container) => container.args);
  if (product === "traefik") return args.some((arg) => /kubernetesingress\.nativelbbydefault(=true)?$/i.test(arg));
  if (product === "f5") return false;
  // Kong has its global option in a CRD.
  if (product === "kong") return undefined;
  const named = settingsOf(pod);
  const namespace = named?.namespace ?? pod.metadata.namespace;
  const settings = cluster
    .inNamespace("ConfigMap", namespace)
    .filter(({ metadata }) => !named || metadata.name === named.name);
  if (settings.some(({ data }) => data[NGINX_GLOBAL_UPSTREAM] === "true")) return true;
  const isKnown = settings.length > 0 || cluster.wasSearchedFor("ConfigMap", namespace, named?.name);
  return isKnown ? false : undefined;
}

function dialsClusterIp(
  { source, service }: MirrorPath,
  ingress: Ingress,
  controller: IngressController,
): boolean | undefined {
  const own = (isSetOnService(controller) ? service : ingress).metadata.annotations?.[
    SERVICE_UPSTREAM[controller.product]
  ];
  return own === undefined ? isOnGlobally(source, controller) : /^(true|t|1)$/i.test(own);
}

/** Traefik ignores the annotation before 2.10, and k3s shipped such a release for years. */
function upgradeTraefik(cluster: ClusterView, { product, pods: [pod] }: IngressController): Partial<Edit> {
  const version = pod?.spec.containers.map(({ image }) => image.includes("traefik") && tagOf(image)).find(present);
  if (product !== "traefik" || !pod || !/^v?(1\.|2\.\d(\.|$))/.test(version ?? "")) return {};
  const advice = `First upgrade Traefik to 2.10 or later. Version ${asCode(version ?? "")} cannot connect to a ClusterIP.`;
  return { steps: [describe(cluster, advice, workloadOf(pod))] };
}

function useClusterIp(
  mirrors: MirrorPath[],
  ingress: Ingress,
  controller: IngressController,
  cluster: ClusterView,
): Fix {
  const key = SERVICE_UPSTREAM[controller.product];
  const title = "Make the ingress controller use the ClusterIP";
  const disturbs = EDGE_BALANCING_DISTURBS;
  if (!isSetOnService(controller))
    return fix(title, disturbs, [setMetadata(cluster, ingress, "annotations", { [key]: "true" })]);
  const edits = annotateExports(mirrors, key);
  return edits
    ? fix(title, `${disturbs} The annotation also affects an ingress in the export's own cluster.`, [
        upgradeTraefik(cluster, controller),
        ...edits,
      ])
    : inquiry(title, [
        describe(
          cluster,
          `Annotate each exported Service behind this Ingress with ${asCode(`${key}=true`)}. The mirror copies the annotation.`,
          ingress,
        ),
      ]);
}

function faultOf(cluster: ClusterView, ingress: Ingress, routed: MirrorPath[]): Fault[] {
  const controller = controllerOfIngress(cluster, ingress);
  if (!controller) return [];
  const { pods, product } = controller;
  const [bare] = pods.some(isMeshed) ? [] : pods;
  if (!bare && pods.some((pod) => isInIngressMode(cluster, pod))) return [];
  const bypassed = routed.filter((mirror) => dialsClusterIp(mirror, ingress, controller) !== true);
  const mirrors = bare ? routed : bypassed;
  const [first] = mirrors;
  if (!first) return [];
  const isCertain = !!bare || dialsClusterIp(first, ingress, controller) === false;
  const holder = isSetOnService(controller) ? first.service : ingress;
  const key = SERVICE_UPSTREAM[product];
  const names = mirrors.map(({ service }) => service.metadata.name);
  const fixes = [
    bypassed.length > 0 && useClusterIp(bypassed, ingress, controller, cluster),
    bare &&
      inject(
        cluster,
        bare,
        `${restartImpact(cluster, [bare])} The ingress controller's connections then go through a proxy.`,
      ),
  ].filter(present);
  const hasOtherCallers = mirrors.some(({ callers }) => callers.some((pod) => !pods.includes(pod)));
  return [
    {
      subject: subjectOf(cluster, ingress),
      effect: !isCertain ? "suspect" : hasOtherCallers ? "degrades" : "breaks",
      places: mirrors.map((mirror) => onCallsTo(mirror, "mirror")),
      summary: bare
        ? `Ingress ${asCode(ingress.metadata.name)} routes to ${listedAsCode(names)}, but its controller ${asCode(workloadOf(bare).name)} has no Linkerd proxy.`
        : `The controller of Ingress ${asCode(ingress.metadata.name)} ${isCertain ? "connects" : "may connect"} to the Endpoints of ${listedAsCode(names)}, not to the ClusterIP.`,
      explanation:
        "A proxy learns the gateway's identity and the remote name only from the mirror's ClusterIP. So calls through the Ingress fail, while calls from meshed pods work." +
        (isCertain ? "" : " The controller's global settings were not read. Ignore this if the option is on there."),
      evidence: [
        evidence(
          cluster,
          ingress,
          "service.name",
          listed(names),
          "a Service that is reached by its ClusterIP, through a proxy",
        ),
        bypassed.length > 0 &&
          evidence(cluster, holder, annotationField(key), holder.metadata.annotations?.[key], "true"),
        bare && noProxyEvidence(cluster, bare),
      ].filter(present),
      fixes:
        fixes.length > 1
          ? [
              fix(
                "Mesh the ingress controller, and make it use the ClusterIP",
                fixes.map(({ disturbs }) => disturbs).join(" "),
                fixes,
              ),
            ]
          : fixes,
    },
  ];
}

export const ingressBypassesService: ClusterRule = {
  scope: "cluster",
  code: "ingress-bypasses-service",
  title: "Ingress skips the ClusterIP",
  reads: { source: ["Service", "Ingress"] },
  alsoReads: { source: ["Pod", "ConfigMap", "Namespace"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) => {
    const routes = mirrors.flatMap((mirror) =>
      ingressesInto(cluster, mirror.service).map((ingress) => ({ ingress, mirror })),
    );
    // A named caller is judged alone.
    const isAsked = ({ ingress, mirror: { namedCaller } }: (typeof routes)[number]): boolean =>
      namedCaller.length === 0 || namedCaller.some((pod) => controllerOfIngress(cluster, ingress)?.pods.includes(pod));
    return [...groupBy(routes.filter(isAsked), ({ ingress }) => ingress)].flatMap(([ingress, own]) =>
      faultOf(cluster, ingress, unique(own.map(({ mirror }) => mirror))),
    );
  },
};
