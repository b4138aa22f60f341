import { present, type NonEmpty } from "../collections";
import { podTrouble } from "../cluster/pods";
import { ownerNotes } from "../fixes/ownership";
import { describe, fix, inquiry, logs, mergePatch, restart, rollsPods } from "../fixes/steps";
import { TUNNEL_RESTART_DISTURBS } from "../fixes/tunnel";
import { hasFailed } from "../model/probe";
import { hostPort } from "../net/ports";
import type { Break } from "../probes/bracket";
import { allRoutes } from "../probes/checkpoints";
import { resultAt } from "../probes/measurements";
import { isDown, tunnelClients, type TunnelEnd } from "../trace/inlets/ends";
import { missesControlPort, type ControlChannel } from "../trace/inlets/pairing";
import type { LinkPath, Route } from "../trace/types";
import { placesOf } from "./failed-probes";
import { notRunning } from "./not-running";
import { evidence, onRoute, subjectOf, type Fault, type LinkRule } from "./rule";
import { deniesOwnUpstream, routesByClient } from "./tunnel-routes";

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

function serversOutnumberClients(path: LinkPath, route: Route, { cluster, workload }: TunnelEnd, count: number): Fault {
  const replicas = (value: number): object => ({ spec: { replicas: value } });
  return {
    subject: `${subjectOf(cluster, workload)}/replicas`,
    effect: "degrades",
    places: [onRoute(path, route, "tunnel-client")],
    summary: `the tunnel server ${workload.name} has ${count} pods, and too few clients to connect to each`,
    explanation: "A client connects to one server pod. Calls that land on another find its ports closed.",
    evidence: [evidence(cluster, workload, "spec.replicas", count, 1)],
    fixes: [
      fix("Run one tunnel server", TUNNEL_RESTART_DISTURBS, [
        {
          steps: [mergePatch(cluster, "Scale it to one pod.", workload, replicas(1))],
          undo: [mergePatch(cluster, "Scale it up again.", workload, replicas(count))],
          notes: ownerNotes(cluster, workload, "run one replica"),
        },
      ]),
    ],
  };
}

/** Then the exits are a symptom, and tunnel-upstream-wrong has the cause. */
function exitsOverDenial(path: LinkPath, client: TunnelEnd): boolean {
  const hasExited = client.pods.some((pod) => ["Completed", "CrashLoopBackOff"].includes(podTrouble(pod)));
  return hasExited && routesByClient(path, deniesOwnUpstream).some(([denying]) => denying === client);
}

function faultsOn(path: LinkPath, route: Route): Fault[] {
  const { server, client, channel } = route.tunnel ?? {};
  // The wanted number, because a rollout has an extra pod for a moment.
  const replicas =
    server?.cluster.get("Deployment", server.workload.namespace, server.workload.name)?.spec.replicas ?? 1;
  const clientPods = (client ? tunnelClients(client.cluster) : [])
    .filter(({ config }) => config.url?.host === client?.config.url?.host)
    .flatMap(({ pods }) => pods).length;
  // A client crashes when its server is down or out of reach, so those come first and stand alone.
  const fault =
    (server && isDown(server) && endIsDown(path, route, server)) ||
    (channel && missesControlPort(channel) && controlPortMissed(path, route, channel)) ||
    (client && isDown(client) && !exitsOverDenial(path, client) && endIsDown(path, route, client)) ||
    (server &&
      client &&
      client.pods.length > 0 &&
      replicas > clientPods &&
      serversOutnumberClients(path, route, server, replicas));
  return [fault].filter(present);
}

function notConnected(path: LinkPath, breaks: NonEmpty<Break>): Fault[] {
  const [{ route, result, witnesses }] = breaks;
  const client = route.tunnel?.client;
  if (!client) return [];
  const { cluster, workload, containerName, config } = client;
  const url = config.url ? hostPort(config.url.host, config.url.port) : "its server";
  const control = resultAt(witnesses, "control-channel");
  const isCutOff = control !== undefined && hasFailed(control);
  const caveat =
    result.outcome === "reset"
      ? " Behind the server's sidecar, a client that can reach none of its upstreams looks the same."
      : "";
  const serverSide =
    result.outcome === "timed-out"
      ? "The server takes up to a minute to notice that its client is gone, and until then calls hang."
      : "The server opens a port only while a client claims it, and it has none open.";
  const log = logs(cluster, "The client logs why it cannot connect.", workload, containerName);
  const restarting = fix("Restart the tunnel client", "Nothing: the tunnel is down already.", [
    {
      steps: [restart(cluster, "A new pod connects afresh.", workload)],
      notes: ["If that does not last, its token or licence may be refused. Its log says so."],
    },
  ]);
  const looking = inquiry(
    `Let the client reach ${url}`,
    [log],
    [`Every firewall and Ingress on the way must let ${cluster.name}'s pods reach ${url}, and keep WebSockets open.`],
  );
  return [
    {
      subject: subjectOf(cluster, workload),
      effect: "breaks",
      places: placesOf(path, breaks),
      summary: `the tunnel client ${workload.name} in ${cluster.name} is not connected to its server`,
      explanation: `${serverSide} A Ready pod proves nothing here.${isCutOff ? ` ${cluster.name} cannot reach ${url}.` : caveat}`,
      evidence: [],
      fixes: isCutOff || !rollsPods(workload) ? [looking] : [restarting, looking],
    },
  ];
}

export const tunnelDisconnected: LinkRule = {
  scope: "link",
  code: "tunnel-disconnected",
  title: "Tunnel is down",
  reads: { source: ["Service"] },
  explains: ["refused", "timed-out", "unreachable", "reset", "bad-status", "no-dns"],
  yieldsToHandshake: true,
  check: (path) => allRoutes(path).flatMap((route) => faultsOn(path, route)),
  measured: { cause: "disconnected", check: notConnected },
};
