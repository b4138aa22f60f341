import { present } from "../collections";
import { describe, inquiry } from "../fixes/steps";
import { isDown, type TunnelEnd } from "../trace/inlets/ends";
import { missesControlPort, type ControlChannel } from "../trace/inlets/pairing";
import type { LinkPath, Route } from "../trace/types";
import { notRunning } from "./not-running";
import { evidence, gatewayRoutes, onRoute, subjectOf, type Fault, type LinkRule } from "./rule";

function endIsDown(path: LinkPath, route: Route, end: TunnelEnd): Fault {
  const { cluster, workload, pods, config } = end;
  const isGuessed = config.role === "client" && route.tunnel?.pairedBy === "ports";
  return {
    subject: subjectOf(cluster, workload),
    effect: isGuessed ? "suspect" : "breaks",
    places: [onRoute(path, route, config.role === "client" ? "tunnel-client" : "tunnel-server")],
    summary: `the tunnel ${config.role} ${workload.name} in ${cluster.name} has no ready pod`,
    explanation:
      "Every port of the tunnel is down. A client that cannot reach its server exits, which shows as restarts.",
    ...notRunning(cluster, pods, cluster.get("Deployment", workload.namespace, workload.name), workload),
  };
}

function controlPortMissed(path: LinkPath, route: Route, { server, ingress, service, podPort }: ControlChannel): Fault {
  const { cluster, workload, config } = server;
  const subject = ingress ?? service;
  const controlPort = String(config.controlPort ?? "the server's control port");
  return {
    subject: subjectOf(cluster, subject),
    effect: "breaks",
    places: [onRoute(path, route, ingress ? "ingress" : "tunnel-client")],
    summary: `the tunnel client's URL does not lead to the control port of ${workload.name}`,
    explanation: "The client cannot open its WebSocket, so the server opens none of the tunnelled ports.",
    evidence: [evidence(cluster, subject, "the pod port that it leads to", podPort ?? "none", controlPort)],
    fixes: [
      inquiry("Lead the client's URL to the control port", [
        describe(cluster, `The Service port that the client's URL uses must have targetPort ${controlPort}.`, service),
        ...(ingress ? [describe(cluster, "The Ingress must name that Service port.", ingress)] : []),
      ]),
    ],
  };
}

function faultsOn(path: LinkPath, route: Route): Fault[] {
  const { server, client, channel } = route.tunnel ?? {};
  // A client crashes when its server is down or out of reach, so those come first and stand alone.
  const fault =
    (server && isDown(server) && endIsDown(path, route, server)) ||
    (channel && missesControlPort(channel) && controlPortMissed(path, route, channel)) ||
    (client && isDown(client) && endIsDown(path, route, client));
  return [fault].filter(present);
}

export const tunnelDisconnected: LinkRule = {
  scope: "link",
  code: "tunnel-disconnected",
  title: "Tunnel is down",
  reads: { source: ["Service"] },
  explains: ["refused", "timed-out", "unreachable", "reset", "bad-status", "no-dns"],
  yieldsToHandshake: true,
  check: (path) => [...gatewayRoutes(path), ...path.routes.api].flatMap((route) => faultsOn(path, route)),
};
