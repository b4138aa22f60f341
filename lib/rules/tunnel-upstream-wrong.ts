import { present, uniqueBy, type NonEmpty } from "../collections";
import { selectedPods } from "../cluster/pods";
import { correctRelay, type Remedy } from "../fixes/relay";
import { describe, fix, inquiry, logs } from "../fixes/steps";
import {
  allowNamedUpstreams,
  editCommandLine,
  forwardAsTcp,
  isDeniedAsStrict,
  OPERATOR_REWRITES,
  TUNNEL_RESTART_DISTURBS,
} from "../fixes/inlets";
import { gatewaysOf, type Gateway } from "../linkerd/gateway";
import { hostPort } from "../net/ports";
import type { Break } from "../evidence/bracket";
import { allRoutes } from "../evidence/checkpoints";
import { rightUpstream } from "../trace/dial/gateway-route";
import type { TunnelClient } from "../trace/flavours/inlets/ends";
import { namesAbsentService, upstreamText } from "../trace/relays/landing";
import type { LinkPath } from "../trace/types";
import { placesOf } from "./kit/failed-probes";
import { byRelay, effectOf, nameOf, passagesOf, remedyEvidence } from "./kit/passages";
import type { Fault, LinkRule } from "./kit/rule";
import { onRoute } from "./kit/places";
import { subjectOf } from "./kit/evidence";
import { certainty, flagEvidence, routesByClient, type TunnelledRoute } from "./inlets/passages";

function missesGateway({ lane, gateway, tunnel: { client, forward, upstream } }: TunnelledRoute): boolean {
  if (forward?.mode !== "tcp") return false;
  if (gateway) {
    const right = rightUpstream(gateway, lane);
    return right !== undefined && right.port !== forward.port;
  }
  const { cluster, workload } = client;
  if (!upstream) return namesAbsentService(cluster, forward.host, workload.namespace);
  // Without its pods, a Service beside the gateway's cannot be told from a second one for the gateway.
  const isBeside = gatewaysOf(cluster).some(
    ({ service }) => service.metadata.namespace === upstream.metadata.namespace,
  );
  return (
    !isBeside || selectedPods(cluster, upstream).length > 0 || cluster.provesAbsence("Pod", upstream.metadata.namespace)
  );
}

function wrongInRelays(path: LinkPath): Fault[] {
  const astray = passagesOf(path).flatMap((passage) => {
    const { forward, missed } = passage;
    return forward && missed
      ? [{ ...passage, to: forward.to, remedy: [forward.setting, forward.redirect(missed)] satisfies Remedy }]
      : [];
  });
  return byRelay(astray).map(([subject, passages]) => ({
    subject,
    effect: effectOf(passages),
    places: passages.map(({ route, kinds }) => onRoute(path, route, kinds.next)),
    summary: `${nameOf(passages[0])} forwards to ${upstreamText(passages[0].to) ?? "an upstream"}, not to the right port of the gateway`,
    explanation:
      "The relay takes each connection and closes it at once, or hands it to something that cannot answer as the gateway.",
    evidence: passages.map(({ remedy }) => remedyEvidence(remedy)),
    fixes: [
      correctRelay(
        "Send the relay to the gateway",
        passages.map(({ remedy }) => remedy),
      ),
    ],
  }));
}

function wrongUpstream(path: LinkPath, gateway: Gateway, client: TunnelClient, routes: TunnelledRoute[]): Fault {
  const upstreams = uniqueBy(routes, ({ lane }) => lane).flatMap(({ lane, tunnel: { forward } }) => {
    const right = rightUpstream(gateway, lane);
    return right && forward?.listen !== undefined ? [{ ...right, listen: forward.listen, replaces: forward }] : [];
  });
  const changes = forwardAsTcp(client, upstreams);
  const title = "Send the tunnel to the gateway's Service";
  const observed = upstreams.map(({ replaces }) => hostPort(replaces.host, replaces.port));
  return {
    subject: subjectOf(client.cluster, client.workload),
    effect: certainty(routes),
    places: routes.map((route) => onRoute(path, route, "gateway")),
    summary: `the tunnel client ${client.workload.name} forwards to ${observed[0] ?? "an upstream"}, not to the right port of the gateway`,
    explanation:
      "The tunnel takes each connection and closes it at once, or hands it to something that cannot answer as the gateway.",
    evidence: upstreams.map(({ host, port }, index) =>
      flagEvidence(client, ["--upstream", "-u"], observed[index], hostPort(host, port)),
    ),
    fixes: [
      changes
        ? fix(title, TUNNEL_RESTART_DISTURBS, [editCommandLine(client, "Correct the client's upstream.", changes)])
        : inquiry(title, [
            describe(
              client.cluster,
              client.operator
                ? OPERATOR_REWRITES
                : "Compare the client's upstream with the gateway's Service and ports.",
              client.workload,
            ),
          ]),
    ],
  };
}

function deniedUpstream(path: LinkPath, client: TunnelClient, routes: TunnelledRoute[]): Fault {
  return {
    subject: `${subjectOf(client.cluster, client.workload)}/strict-forwarding`,
    effect: certainty(routes),
    places: allRoutes(path)
      .filter(({ tunnel }) => tunnel?.client === client)
      .map((route) => onRoute(path, route, route.lane === "api" ? "service" : "gateway")),
    summary: `the tunnel client ${client.workload.name} denies its own upstream, because strict forwarding is on`,
    explanation:
      'This fork of inlets misreads a tcp: target that is given by name. It logs "Access denied" and exits, which takes every port down.',
    evidence: [flagEvidence(client, ["--strict-forwarding"], "true", "false")],
    fixes: [
      fix(
        "Turn strict forwarding off",
        `${TUNNEL_RESTART_DISTURBS} The server may then ask the client to dial any address.`,
        [editCommandLine(client, "Let the client dial its tcp: upstreams.", [allowNamedUpstreams(client)])],
      ),
    ],
  };
}

/** The tunnel is connected, and what its client dials does not answer as the gateway. */
function deadUpstream(path: LinkPath, breaks: NonEmpty<Break>): Fault[] {
  const { gateway } = path;
  return routesByClient(path, (route) => breaks.some((broken) => broken.route === route)).map(([client, routes]) => {
    // An upstream that could not be judged from the objects has now been judged by the probe.
    if (gateway && routes.every((route) => !route.gateway))
      return { ...wrongUpstream(path, gateway, client, routes), effect: "breaks" };
    const { cluster, workload, containerName } = client;
    return {
      subject: subjectOf(cluster, workload),
      effect: "breaks",
      places: placesOf(path, breaks),
      summary: `the tunnel is connected, but its client ${workload.name} does not get through to the gateway`,
      explanation:
        "Its upstream is right as written. A NetworkPolicy or the client's DNS may be in the way, or the gateway has another identity than the Link says.",
      evidence: [],
      fixes: [
        inquiry("See what the client meets", [
          logs(cluster, "The client logs each connection that fails.", workload, containerName),
        ]),
      ],
    };
  });
}

export const tunnelUpstreamWrong: LinkRule = {
  scope: "link",
  code: "tunnel-upstream-wrong",
  title: "Upstream misses the gateway",
  reads: { source: ["Service"], target: ["Service"] },
  alsoReads: { target: ["Pod"] },
  explains: "any",
  yieldsToHandshake: true,
  measured: { cause: "upstream", check: deadUpstream },
  check: (path) => {
    const { gateway } = path;
    const isDenied = (route: TunnelledRoute): boolean => {
      const { client, forward } = route.tunnel;
      return forward?.mode === "tcp" && !missesGateway(route) && isDeniedAsStrict(client, forward);
    };
    return [
      ...routesByClient(path, missesGateway).map(
        ([client, routes]) => gateway && wrongUpstream(path, gateway, client, routes),
      ),
      ...routesByClient(path, isDenied).map(([client, routes]) => deniedUpstream(path, client, routes)),
      ...wrongInRelays(path),
    ].filter(present);
  },
};
