import {
  annotatePods,
  annotationField,
  asCode,
  capitalized,
  evidence,
  gatewayPodPort,
  groupBy,
  hasInletsClient,
  listHasPort,
  onRoute,
  passagesOf,
  podsWithSidecar,
  present,
  relayName,
  rightUpstream,
  SKIP_OUTBOUND_PORTS,
  skippedOutboundPorts,
  splitList,
  subjectOf,
  unique,
  unmeshOperatorClient,
  type Fault,
  type Gateway,
  type LinkPath,
  type LinkRule,
  type NonEmpty,
  type Passage,
  type Pod,
  type Workload,
} from "./kit";

/** A workload beside the gateway that opens a passage's connections to it. */
interface Dialler {
  passage: Passage;
  host: Workload;
  gateway: Gateway;
  /** It dials one of these. */
  ports: number[];
}

function diallerIn(passage: Passage): Dialler | undefined {
  const { lane, forward, landing, missed, hopIds, last } = passage;
  const { host, isRouter } = last;
  if (!host || isRouter || missed || forward?.isHttp || landing?.port === undefined) return undefined;
  const { gateway, port } = landing;
  if (hopIds.next !== "gateway" || host.cluster !== gateway.cluster) return undefined;
  const mayDialPods = typeof forward?.to === "object" && forward.to.isReference;
  return {
    passage,
    host,
    gateway,
    ports: unique([port, mayDialPods ? gatewayPodPort(gateway, lane) : port].filter(present)),
  };
}

/** The pods whose sidecar takes this route's connections. */
function interceptingPods({ host, ports }: Dialler): Pod[] {
  return podsWithSidecar(host).filter(
    (pod) => !ports.some((port) => listHasPort(skippedOutboundPorts(host.cluster, pod), port)),
  );
}

function dialledPorts(gateway: Gateway): number[] {
  return [rightUpstream(gateway, "traffic")?.port, rightUpstream(gateway, "probe")?.port].filter(present);
}

const SKIP_PORTS = {
  title: "Let the gateway's ports bypass the client's sidecar",
  disturbs:
    "Restarts the tunnel client, which drops the tunnel for a few seconds. The client's connections to the gateway get no sidecar metrics.",
};

const SKIP_RELAY_PORTS = {
  title: "Let the gateway's ports bypass the relay's sidecar",
  disturbs:
    "Restarts the relay, which drops every connection through it. The relay's connections to the gateway get no sidecar metrics.",
};

function intercepted(path: LinkPath, subject: string, diallers: NonEmpty<Dialler>): Fault[] {
  const [{ passage, host, gateway }] = diallers;
  const { cluster, workload } = host;
  const client = hasInletsClient(passage) ? passage.tunnel.client : undefined;
  // An inlets client is guessed only if no other forwards to the gateway.
  const isGuessed = passage.relay.isGuessed && !client;
  const pods = interceptingPods(diallers[0]);
  const [pod] = pods;
  if (!pod) return [];
  const skipped = skippedOutboundPorts(cluster, pod);
  // The annotation replaces the install's own list, so what is skipped today is carried over.
  const missing = [...dialledPorts(gateway), ...diallers.flatMap(({ ports }) => ports)];
  const wanted = unique([
    ...splitList(skipped),
    ...missing.filter((port) => !listHasPort(skipped, port)).map(String),
  ]).join(",");
  const field = annotationField(SKIP_OUTBOUND_PORTS);
  const observed =
    pod.metadata.annotations?.[SKIP_OUTBOUND_PORTS] ?? `absent (skipped by default: ${skipped || "none"})`;
  return [
    {
      subject,
      effect: isGuessed ? "suspect" : pods.length >= host.pods.length ? "breaks" : "degrades",
      places: diallers.map((dialler) => onRoute(path, dialler.passage.route, "gateway")),
      summary: `${capitalized(relayName(passage))} in ${asCode(cluster.name)} is meshed. Its sidecar intercepts the connections to the gateway.`,
      explanation:
        "Callers open mTLS to the gateway, and the tunnel must pass that traffic unchanged. " +
        `The ${client ? "client" : "relay"}'s sidecar wraps the traffic in a second mTLS connection, which the gateway cannot route.`,
      evidence: [
        cluster.isRendered
          ? evidence(cluster, workload, `spec.template.${field}`, observed, wanted)
          : evidence(cluster, pod, field, observed, wanted),
      ],
      fixes: [
        client?.operator
          ? unmeshOperatorClient(client)
          : annotatePods(cluster, pod, [SKIP_OUTBOUND_PORTS, wanted], client ? SKIP_PORTS : SKIP_RELAY_PORTS),
      ],
    },
  ];
}

export const tunnelClientIntercepted: LinkRule = {
  scope: "link",
  code: "tunnel-client-intercepted",
  title: "Sidecar intercepts the tunnel",
  reads: { source: ["Service"], target: ["Service"] },
  alsoReads: { target: ["ConfigMap", "Deployment", "Namespace", "Pod"] },
  explains: ["reset", "not-tls", "tls-rejected", "timed-out"],
  check: (path) => {
    const diallers = passagesOf(path)
      .map(diallerIn)
      .filter(present)
      .filter((one) => interceptingPods(one).length > 0);
    const byWorkload = groupBy(diallers, ({ host }) => subjectOf(host.cluster, host.workload));
    return [...byWorkload].flatMap(([subject, own]) => intercepted(path, subject, own));
  },
};
