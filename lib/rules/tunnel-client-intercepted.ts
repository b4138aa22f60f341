import { groupBy, present, unique, type NonEmpty } from "../collections";
import { annotatePods } from "../fixes/pod-annotation";
import { unmeshOperatorClient } from "../fixes/sidecar";
import { gatewayPodPort, type Gateway } from "../linkerd/gateway";
import { SKIP_OUTBOUND_PORTS } from "../model/linkerd-keys";
import { skippedOutboundPorts } from "../linkerd/proxy";
import type { Pod } from "../model/objects";
import { splitList } from "../net/ip";
import { listHasPort } from "../net/ports";
import { rightUpstream } from "../trace/dial/gateway-route";
import type { LinkPath, Route } from "../trace/types";
import { podsWithSidecar, type Workload } from "../linkerd/workloads";
import { nameOf, passagesOf } from "./kit/passages";
import type { Fault, LinkRule } from "./kit/rule";
import { gatewayRoutes, onRoute } from "./kit/places";
import { annotationField, evidence, subjectOf } from "./kit/evidence";

/** A workload beside the gateway that opens a route's connections to it. */
interface Dialler {
  route: Route;
  host: Workload;
  name: string;
  gateway: Gateway;
  /** It dials one of these. */
  ports: number[];
  isGuessed?: boolean;
}

function inletsClients(path: LinkPath): Dialler[] {
  return gatewayRoutes(path).flatMap((route) => {
    const { gateway, tunnel: { client, forward } = {} } = route;
    if (!client || !gateway || forward?.mode !== "tcp") return [];
    return [{ route, host: client, name: `the tunnel client ${client.workload.name}`, gateway, ports: [forward.port] }];
  });
}

function relays(path: LinkPath): Dialler[] {
  return passagesOf(path).flatMap((passage) => {
    const {
      route,
      lane,
      relay,
      forward,
      landing,
      missed,
      kinds,
      last: { host, isRouter },
    } = passage;
    if (!host || isRouter || missed || landing?.port === undefined || kinds.next !== "gateway") return [];
    const { gateway, port } = landing;
    if (host.cluster !== gateway.cluster) return [];
    const mayDialPods = typeof forward?.to === "object" && forward.to.isReference;
    const ports = unique([port, mayDialPods ? gatewayPodPort(gateway, lane) : port].filter(present));
    return [{ route, host, name: nameOf(passage), gateway, ports, isGuessed: relay.isGuessed }];
  });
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
  disturbs: "The tunnel client restarts, which cuts the tunnel for a few seconds. That leg gets no sidecar metrics.",
};

const SKIP_RELAY_PORTS = {
  title: "Let the gateway's ports bypass the relay's sidecar",
  disturbs: "The relay restarts, which cuts every connection through it. That leg gets no sidecar metrics.",
};

function intercepted(path: LinkPath, subject: string, diallers: NonEmpty<Dialler>): Fault[] {
  const [{ route, host, name, gateway, isGuessed }] = diallers;
  const { cluster, workload } = host;
  const client = route.tunnel?.client;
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
      places: diallers.map((dialler) => onRoute(path, dialler.route, "gateway")),
      summary: `${name} in ${cluster.name} is meshed, and its sidecar takes the connections meant for the gateway`,
      explanation:
        "Callers open mTLS to the gateway, and the tunnel must hand it on untouched. " +
        `The ${client ? "client" : "relay"}'s own sidecar wraps it in a second mTLS connection, which the gateway cannot route.`,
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
  alsoReads: { target: ["Pod"] },
  explains: ["reset", "not-tls", "tls-rejected", "timed-out"],
  check: (path) => {
    const diallers = [...inletsClients(path), ...relays(path)].filter((one) => interceptingPods(one).length > 0);
    const byWorkload = groupBy(diallers, ({ host }) => subjectOf(host.cluster, host.workload));
    return [...byWorkload].flatMap(([subject, own]) => intercepted(path, subject, own));
  },
};
