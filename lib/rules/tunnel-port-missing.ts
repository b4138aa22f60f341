import { groupBy, present, unique, uniqueBy } from "../collections";
import { isHeadless } from "../cluster/services";
import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { ownerNotes } from "../fixes/ownership";
import { describe, fix, inquiry, jsonPatch } from "../fixes/steps";
import { editCommandLine, forwardAsTcp, setTargetPort, TUNNEL_RESTART_DISTURBS } from "../fixes/tunnel";
import { LINK_PORT_FIELD } from "../linkerd/link";
import { refOf } from "../model/objects";
import type { Fix } from "../report/schema";
import { listed } from "../text";
import type { TunnelClient } from "../trace/inlets/ends";
import { upstreamService } from "../trace/inlets/leg";
import type { LinkPath, Route, TunnelFront } from "../trace/types";
import { evidence, gatewayRoutes, onRoute, PORT_WORDS, subjectOf, type Fault, type LinkRule } from "./rule";
import { certainty, flagEvidence, rightUpstream, routesByClient, type TunnelledRoute } from "./tunnel-routes";

/** The server port on which the client already offers this lane of the gateway. */
function offeredPort({ gateway }: LinkPath, { lane, tunnel }: Route): number | undefined {
  const client = tunnel?.client;
  if (!gateway || !client || lane === "api") return undefined;
  return client.config.forwards?.find(
    (forward) =>
      forward.port === rightUpstream(gateway, lane)?.port && upstreamService(client, forward) === gateway.service,
  )?.listen;
}

function missingFromService(path: LinkPath, { cluster, service }: TunnelFront, routes: Route[]): Fault {
  const lanes = uniqueBy(routes, ({ lane }) => lane);
  const added = lanes.map((route) => ({
    name: `port-${route.port}`,
    port: route.port,
    targetPort: offeredPort(path, route) ?? route.port,
  }));
  const numbers = listed(added.map(({ port }) => port));
  // With more than one port, every port of a Service needs a name.
  const naming = service.spec.ports.flatMap(({ name, port }, index) =>
    name ? [] : [{ op: "add" as const, path: `/spec/ports/${index}/name`, value: `port-${String(port)}` }],
  );
  const count = service.spec.ports.length;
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
      fix("Add the port to the tunnel's Service", "Nothing: the other ports stay as they are.", [
        {
          steps: [
            jsonPatch(cluster, `Add port ${numbers}.`, service, [
              ...naming,
              ...added.map((value) => ({ op: "add" as const, path: "/spec/ports/-", value })),
            ]),
          ],
          undo: [
            jsonPatch(
              cluster,
              "Take it away again.",
              service,
              added.flatMap(({ port }) => [
                { op: "test", path: `/spec/ports/${count}/port`, value: port },
                { op: "remove", path: `/spec/ports/${count}` },
              ]),
            ),
          ],
          notes: ownerNotes(cluster, refOf(service), `add port ${numbers}`),
        },
      ]),
    ],
  };
}

function useOfferedPorts(path: LinkPath, lanes: TunnelledRoute[]): Fix | undefined {
  const offers = lanes.map((route) => ({ route, port: offeredPort(path, route) }));
  const edits = offers.map(
    ({
      route: {
        lane,
        tunnel: { front },
      },
      port,
    }) => {
      if (port === undefined) return undefined;
      if (front?.port) return setTargetPort(front, front.port, port);
      return editLink(
        path,
        `Give the Link ${PORT_WORDS[lane]} ${port}.`,
        lane === "traffic" ? { gatewayPort: port } : { probePort: port },
      );
    },
  );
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
  const advice =
    "A client must forward both gateway ports as raw TCP. inlets Pro keeps each port's number and has one upstream host, so it may take a second client.";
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
    const turnedAway = gatewayRoutes(path).filter(
      ({ tunnel }) => tunnel?.front && !tunnel.front.port && !isHeadless(tunnel.front.service),
    );
    const atService = [...groupBy(turnedAway, ({ tunnel }) => tunnel?.front?.service).values()].flatMap((routes) =>
      routes[0].tunnel?.front ? [missingFromService(path, routes[0].tunnel.front, routes)] : [],
    );
    const atClient = routesByClient(
      path,
      ({ tunnel }) => tunnel.listenPort !== undefined && !tunnel.forward && tunnel.client.config.forwards !== undefined,
    );
    return [...atService, ...atClient.map(([client, routes]) => missingFromClient(path, client, routes))];
  },
};
