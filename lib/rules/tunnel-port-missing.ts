import { groupBy, present, unique, uniqueBy } from "../collections";
import { isHeadless } from "../cluster/services";
import { LINK_EDIT_DISTURBS } from "../fixes/link";
import { addServicePorts, setTargetPort } from "../fixes/service-ports";
import { describe, fix, inquiry } from "../fixes/steps";
import {
  ADDED_PORT_DISTURBS,
  addUplinkPorts,
  editCommandLine,
  forwardAsTcp,
  OPERATOR_REWRITES,
  TUNNEL_RESTART_DISTURBS,
} from "../fixes/inlets";
import { LINK_PORT_FIELD } from "../linkerd/link";
import type { Fix } from "../model/report";
import { listed } from "../text";
import { rightUpstream } from "../trace/dial/gateway-route";
import type { TunnelClient, TunnelServer } from "../trace/flavours/inlets/ends";
import { upstreamService } from "../trace/flavours/inlets/leg";
import { HTTP_PORT, type Uplink } from "../trace/flavours/inlets/uplink";
import type { LinkPath, Route, TunnelFront } from "../trace/types";
import { portsMissingFromRelays } from "./kit/relay-ports";
import type { Fault, LinkRule } from "./kit/rule";
import { gatewayRoutes, onRoute } from "./kit/places";
import { evidence, PORT_WORDS, subjectOf } from "./kit/evidence";
import { certainty, dialInstead, flagEvidence, routesByClient, type TunnelledRoute } from "./inlets/passages";

/** The server port on which the client already offers this lane of the gateway. */
function offeredPort({ gateway }: LinkPath, { lane, tunnel }: Route): number | undefined {
  const client = tunnel?.client;
  if (!gateway || !client || lane === "api") return undefined;
  return client.config.forwards?.find(
    (forward) =>
      forward.port === rightUpstream(gateway, lane)?.port && upstreamService(client, forward) === gateway.service,
  )?.listen;
}

/** The port that a route needs in its uplink Tunnel, if that lacks it. */
function unlistedPort(path: LinkPath, route: Route): number | undefined {
  const { server, front, listenPort, forward, client } = route.tunnel ?? {};
  const isOwnService = front !== undefined && front.service === server?.uplink?.service;
  const port = isOwnService && !front.port ? route.port : listenPort;
  if (!server?.uplink || port === undefined || port === HTTP_PORT || server.uplink.tcpPorts.includes(port))
    return undefined;
  // Past another Service, a port that the client lacks as well is reported at the client.
  return isOwnService || forward || !client || offeredPort(path, route) === undefined ? port : undefined;
}

function missingFromTunnel(path: LinkPath, { cluster }: TunnelServer, uplink: Uplink, routes: Route[]): Fault {
  const lanes = uniqueBy(routes, ({ lane }) => lane);
  const ports = unique(lanes.map((route) => unlistedPort(path, route)).filter(present));
  const isTurnedAway = ({ tunnel }: Route): boolean => tunnel?.front?.service === uplink.service;
  const redialled = lanes.map((route) => {
    const offered = offeredPort(path, route);
    return offered !== undefined && uplink.tcpPorts.includes(offered) ? dialInstead(path, route, offered) : undefined;
  });
  const wasRead = "spec" in uplink.tunnel;
  return {
    subject: subjectOf(cluster, uplink.tunnel),
    // Another Service reaches the server's pod all the same, and uplink does not document whether that listens.
    effect: routes.every(isTurnedAway) ? "breaks" : "suspect",
    places: routes.map((route) => onRoute(path, route, isTurnedAway(route) ? "tunnel-service" : "tunnel-server")),
    summary: `the uplink Tunnel ${uplink.service.metadata.name} does not list port ${listed(ports)}, which the Link dials`,
    explanation:
      "Uplink publishes the TCP ports in a Tunnel's spec.tcpPorts, and takes any other out of its Service again.",
    evidence: [
      evidence(
        cluster,
        wasRead ? uplink.tunnel : uplink.service,
        wasRead ? "spec.tcpPorts" : "spec.ports[].port",
        uplink.tcpPorts.join(","),
        `also ${listed(ports)}`,
      ),
    ],
    fixes: [
      routes.every(isTurnedAway) && redialled.every(present)
        ? fix("Use the port that the Tunnel lists", LINK_EDIT_DISTURBS, redialled)
        : fix("Add the port to the Tunnel", TUNNEL_RESTART_DISTURBS, [addUplinkPorts(cluster, uplink, ports)]),
    ],
  };
}

function missingFromService(path: LinkPath, front: TunnelFront, routes: Route[]): Fault {
  const { cluster, service } = front;
  const uplink = routes[0]?.tunnel?.server?.uplink;
  const lanes = uniqueBy(routes, ({ lane }) => lane);
  const added = lanes.map((route) => ({
    port: route.port,
    targetPort: offeredPort(path, route) ?? route.port,
  }));
  const numbers = listed(added.map(({ port }) => port));
  return {
    subject: subjectOf(cluster, service),
    effect: "breaks",
    places: routes.map((route) => onRoute(path, route, "tunnel-service")),
    summary: `the tunnel's Service ${service.metadata.name} has no port ${numbers}, which the Link dials`,
    explanation: "Both of the gateway's ports must pass every hop of the tunnel. Nothing takes this one in.",
    evidence: [
      evidence(
        cluster,
        service,
        "spec.ports[].port",
        service.spec.ports.map(({ port }) => port).join(","),
        `also ${numbers}`,
      ),
    ],
    fixes: [
      uplink?.service === service
        ? inquiry("Find out why the Service has not followed its Tunnel", [
            describe(cluster, "It lists the port. Read its Events, and the log of uplink's operator.", uplink.tunnel),
          ])
        : fix("Add the port to the tunnel's Service", ADDED_PORT_DISTURBS, [addServicePorts(front, added)]),
    ],
  };
}

function useOfferedPorts(path: LinkPath, lanes: TunnelledRoute[]): Fix | undefined {
  const edits = lanes.map((route) => {
    const port = offeredPort(path, route);
    const { front, server } = route.tunnel;
    if (port === undefined) return undefined;
    const isEditable = front?.port && front.service !== server?.uplink?.service;
    return isEditable && front.port ? setTargetPort(front, front.port, port) : dialInstead(path, route, port);
  });
  return edits.every(present) ? fix("Use the port that the client forwards", LINK_EDIT_DISTURBS, edits) : undefined;
}

function forwardPorts({ gateway }: LinkPath, client: TunnelClient, lanes: TunnelledRoute[]): Fix {
  const upstreams = lanes.map(({ lane, port, tunnel }) => {
    const upstream = gateway && rightUpstream(gateway, lane);
    return upstream && { listen: tunnel.listenPort ?? port, ...upstream };
  });
  const changes = upstreams.every(present) ? forwardAsTcp(client, upstreams) : undefined;
  const title = "Forward the port to the gateway";
  if (changes)
    return fix(title, TUNNEL_RESTART_DISTURBS, [editCommandLine(client, "Add it to the client's arguments.", changes)]);
  const advice = client.operator
    ? OPERATOR_REWRITES
    : "A client must forward both gateway ports as raw TCP. inlets Pro keeps each port's number and has one upstream host, so it may take a second client.";
  return inquiry(title, [describe(client.cluster, advice, client.workload)]);
}

function missingFromClient(path: LinkPath, client: TunnelClient, routes: TunnelledRoute[]): Fault {
  const lanes = uniqueBy(routes, ({ lane }) => lane);
  const wanted = listed(unique(lanes.map(({ tunnel, port }) => tunnel.listenPort ?? port)));
  const forwarded = (client.config.forwards ?? []).map(({ listen }) => listen).filter(present);
  return {
    subject: `${path.id}/${subjectOf(client.cluster, client.workload)}`,
    effect: certainty(routes),
    places: routes.map((route) => onRoute(path, route, "tunnel-server")),
    summary: `the tunnel client ${client.workload.name} does not forward port ${wanted}, so nothing listens there on the server`,
    explanation: `A tunnel server opens a port only while a client claims it. The Link sends the ${listed(lanes.map(({ lane }) => PORT_WORDS[lane]))} there.`,
    evidence: [
      flagEvidence(
        client,
        client.config.flavour === "pro-tcp" ? ["--ports", "--port", "-p"] : ["--upstream", "-u"],
        forwarded.join(","),
        `also ${wanted}`,
      ),
      ...lanes.map(({ lane, port }) =>
        evidence(path.source, path.link, LINK_PORT_FIELD[lane], port, "a port that the tunnel forwards"),
      ),
    ],
    fixes: [useOfferedPorts(path, lanes) ?? forwardPorts(path, client, lanes)],
  };
}

export const tunnelPortMissing: LinkRule = {
  scope: "link",
  code: "tunnel-port-missing",
  title: "Port not tunnelled",
  reads: { source: ["Service"] },
  explains: ["refused", "timed-out", "unreachable", "reset"],
  yieldsToHandshake: true,
  check: (path) => {
    const unlisted = gatewayRoutes(path).filter((route) => unlistedPort(path, route) !== undefined);
    const atTunnel = [...groupBy(unlisted, ({ tunnel }) => tunnel?.server)].flatMap(([server, routes]) =>
      server?.uplink ? [missingFromTunnel(path, server, server.uplink, routes)] : [],
    );
    const turnedAway = gatewayRoutes(path)
      .filter((route) => !unlisted.includes(route))
      .filter(({ tunnel }) => tunnel?.front && !tunnel.front.port && !isHeadless(tunnel.front.service));
    const atService = [...groupBy(turnedAway, ({ tunnel }) => tunnel?.front?.service).values()].flatMap((routes) =>
      routes[0].tunnel?.front ? [missingFromService(path, routes[0].tunnel.front, routes)] : [],
    );
    const atClient = routesByClient(
      path,
      ({ tunnel }) => tunnel.listenPort !== undefined && !tunnel.forward && tunnel.client.config.forwards !== undefined,
    );
    return [
      ...atTunnel,
      ...atService,
      ...atClient.map(([client, routes]) => missingFromClient(path, client, routes)),
      ...portsMissingFromRelays(path),
    ];
  },
};
