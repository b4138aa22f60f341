// Where an inlets tunnel lacks a port: in its uplink Tunnel, on its Service, or at its client.
import { groupBy, present, unique, uniqueBy } from "../../collections";
import {
  ADDED_PORT_DISTURBS,
  addUplinkPorts,
  editCommandLine,
  forwardAsTcp,
  OPERATOR_REWRITES,
  TUNNEL_RESTART_DISTURBS,
} from "../../fixes/inlets";
import { LINK_EDIT_DISTURBS } from "../../fixes/link";
import { addServicePorts, setTargetPort } from "../../fixes/service-ports";
import { describe, fix, inquiry } from "../../fixes/steps";
import { LINK_PORT_FIELD } from "../../linkerd/link";
import type { Fix } from "../../model/report";
import { listed } from "../../text";
import { rightUpstream } from "../../trace/dial/direct-way";
import { upstreamService } from "../../trace/flavours/inlets/find-tunnel";
import type { TunnelClient, TunnelServer, Uplink } from "../../trace/flavours/inlets/tunnel-end";
import { HTTP_PORT } from "../../trace/flavours/inlets/uplink";
import type { Front } from "../../trace/relays/relay";
import type { LinkPath } from "../../trace/types";
import { evidence, PORT_WORDS, subjectOf } from "../shared/evidence";
import { dialInstead, effectIn, lacksPort } from "../shared/passages";
import { onRoute } from "../shared/places";
import type { Fault } from "../shared/rule";
import { byClient, flagEvidence, type ClientPassage, type InletsPassage } from "./passages";

/** The server port on which the client already offers this lane of the gateway. */
function offeredPort({ gateway }: LinkPath, { lane, tunnel }: InletsPassage): number | undefined {
  const client = tunnel.client;
  if (!gateway || !client) return undefined;
  return client.config.forwards?.find(
    (forward) =>
      forward.port === rightUpstream(gateway, lane)?.port && upstreamService(client, forward) === gateway.service,
  )?.listen;
}

/** The port that a passage needs in its uplink Tunnel, if that lacks it. */
function unlistedPort(path: LinkPath, passage: InletsPassage): number | undefined {
  const { server, front, listenPort, forward, client } = passage.tunnel;
  const isOwnService = front !== undefined && front.service === server?.uplink?.service;
  const port = isOwnService && !front.port ? passage.dial.port : listenPort;
  if (!server?.uplink || port === undefined || port === HTTP_PORT || server.uplink.tcpPorts.includes(port))
    return undefined;
  // Past another Service, a port that the client lacks as well is reported at the client.
  return isOwnService || forward || !client || offeredPort(path, passage) === undefined ? port : undefined;
}

function missingFromTunnel(
  path: LinkPath,
  { cluster }: TunnelServer,
  uplink: Uplink,
  passages: InletsPassage[],
): Fault {
  const lanes = uniqueBy(passages, ({ lane }) => lane);
  const ports = unique(lanes.map((passage) => unlistedPort(path, passage)).filter(present));
  const isTurnedAway = ({ tunnel }: InletsPassage): boolean => tunnel.front?.service === uplink.service;
  const redialled = lanes.map((passage) => {
    const offered = offeredPort(path, passage);
    return offered !== undefined && uplink.tcpPorts.includes(offered)
      ? dialInstead(path, passage.lane, offered)
      : undefined;
  });
  const wasRead = "spec" in uplink.tunnel;
  return {
    subject: subjectOf(cluster, uplink.tunnel),
    // Another Service reaches the server's pod all the same, and uplink does not document whether that listens.
    effect: passages.every(isTurnedAway) ? "breaks" : "suspect",
    places: passages.map((one) => onRoute(path, one.route, isTurnedAway(one) ? "tunnel-service" : "tunnel-server")),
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
      passages.every(isTurnedAway) && redialled.every(present)
        ? fix("Use the port that the Tunnel lists", LINK_EDIT_DISTURBS, redialled)
        : fix("Add the port to the Tunnel", TUNNEL_RESTART_DISTURBS, [addUplinkPorts(cluster, uplink, ports)]),
    ],
  };
}

function missingFromService(path: LinkPath, front: Front, passages: InletsPassage[]): Fault {
  const { cluster, service } = front;
  const uplink = passages[0]?.tunnel.server?.uplink;
  const lanes = uniqueBy(passages, ({ lane }) => lane);
  const added = lanes.map((passage) => ({
    port: passage.dial.port,
    targetPort: offeredPort(path, passage) ?? passage.dial.port,
  }));
  const numbers = listed(added.map(({ port }) => port));
  return {
    subject: subjectOf(cluster, service),
    effect: "breaks",
    places: passages.map(({ route }) => onRoute(path, route, "tunnel-service")),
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

function useOfferedPorts(path: LinkPath, lanes: ClientPassage[]): Fix | undefined {
  const edits = lanes.map((passage) => {
    const port = offeredPort(path, passage);
    const { front, server } = passage.tunnel;
    if (port === undefined) return undefined;
    const isEditable = front?.port && front.service !== server?.uplink?.service;
    return isEditable && front.port ? setTargetPort(front, front.port, port) : dialInstead(path, passage.lane, port);
  });
  return edits.every(present) ? fix("Use the port that the client forwards", LINK_EDIT_DISTURBS, edits) : undefined;
}

function forwardPorts({ gateway }: LinkPath, client: TunnelClient, lanes: ClientPassage[]): Fix {
  const upstreams = lanes.map(({ lane, dial: { port }, tunnel }) => {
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

function missingFromClient(path: LinkPath, client: TunnelClient, passages: ClientPassage[]): Fault {
  const lanes = uniqueBy(passages, ({ lane }) => lane);
  const wanted = listed(unique(lanes.map(({ tunnel, dial: { port } }) => tunnel.listenPort ?? port)));
  const forwarded = (client.config.forwards ?? []).map(({ listen }) => listen).filter(present);
  return {
    subject: `${path.id}/${subjectOf(client.cluster, client.workload)}`,
    effect: effectIn(passages),
    places: passages.map(({ route }) => onRoute(path, route, "tunnel-server")),
    summary: `the tunnel client ${client.workload.name} does not forward port ${wanted}, so nothing listens there on the server`,
    explanation: `A tunnel server opens a port only while a client claims it. The Link sends the ${listed(lanes.map(({ lane }) => PORT_WORDS[lane]))} there.`,
    evidence: [
      flagEvidence(
        client,
        client.config.edition === "pro-tcp" ? ["--ports", "--port", "-p"] : ["--upstream", "-u"],
        forwarded.join(",") || "none",
        `also ${wanted}`,
      ),
      ...lanes.map(({ lane, dial: { port } }) =>
        evidence(path.source, path.link, LINK_PORT_FIELD[lane], port, "a port that the tunnel forwards"),
      ),
    ],
    fixes: [useOfferedPorts(path, lanes) ?? forwardPorts(path, client, lanes)],
  };
}

export function portsMissingFromInlets(path: LinkPath, passages: InletsPassage[]): Fault[] {
  const unlisted = passages.filter((passage) => unlistedPort(path, passage) !== undefined);
  const missing = passages.filter(lacksPort);
  const shut = missing.filter((passage) => passage.entrance?.isShut && !unlisted.includes(passage));
  return [
    ...[...groupBy(unlisted, ({ tunnel }) => tunnel.server)].map(
      ([server, own]) => server?.uplink && missingFromTunnel(path, server, server.uplink, own),
    ),
    ...[...groupBy(shut, ({ tunnel }) => tunnel.front?.service).values()].map(
      (own) => own[0].tunnel.front && missingFromService(path, own[0].tunnel.front, own),
    ),
    ...byClient(missing.filter(({ entrance }) => !entrance?.isShut)).map(([client, own]) =>
      missingFromClient(path, client, own),
    ),
  ].filter(present);
}
