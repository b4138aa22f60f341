import {
  allRoutes,
  asCode,
  carrierIsDown,
  controlLeadsNowhere,
  controlledLeg,
  fix,
  hasFailed,
  hostPort,
  inletsOutages,
  inquiry,
  isDown,
  isInletsLeg,
  logs,
  placesOf,
  present,
  restart,
  resultAt,
  rollsPods,
  serversOutnumberClients,
  subjectOf,
  type Break,
  type Fault,
  type LinkPath,
  type LinkRule,
  type NonEmpty,
  type RelayLeg,
  type Route,
} from "./kit";

/** Of a tunnel's two ends only the first that is down is reported, since a client exits when its server is gone. */
function endDown(path: LinkPath, route: Route, { relay, forward, last, hopIds }: RelayLeg): Fault | undefined {
  const { product, entry, isGuessed } = relay;
  const what = `the ${product} relay`;
  if (entry.host && isDown(entry.host)) return carrierIsDown(path, route, hopIds.entry, what, entry.host);
  if (!last.host || !isDown(last.host) || (isGuessed && !forward && !entry.host)) return undefined;
  const fault = carrierIsDown(path, route, hopIds.last, what, last.host);
  // Without a route for this port, another client may be the one that carries it.
  return forward && !isGuessed ? fault : { ...fault, effect: "suspect" };
}

function relayOutages(path: LinkPath, route: Route, leg: RelayLeg): Fault[] {
  const { relay, last, hopIds } = leg;
  const [server, client] = [relay.entry.host, last.host];
  const down = [endDown(path, route, leg)].filter(present);
  if (!server || !client || !relay.client || isDown(server)) return down;
  const cutOff = controlLeadsNowhere(path, route, hopIds.last, server, client, relay.client.url);
  if (cutOff.length > 0) return cutOff;
  return down.length > 0 ? down : serversOutnumberClients(path, route, hopIds.last, server, relay.client.pods);
}

function notConnected(path: LinkPath, breaks: NonEmpty<Break>): Fault[] {
  const [{ route, result, witnesses }] = breaks;
  const { relay, last } = controlledLeg(route) ?? {};
  if (!last?.host) return [];
  const { cluster, workload } = last.host;
  const url = relay?.control?.url
    ? asCode(hostPort(relay.control.url.host, relay.control.url.port))
    : "the tunnel server";
  const control = resultAt(witnesses, "control-channel");
  const isCutOff = control !== undefined && hasFailed(control);
  const caveat =
    result.outcome === "reset"
      ? " If the server has a sidecar, a client that cannot reach any upstream looks the same."
      : "";
  const serverSide =
    result.outcome === "timed-out"
      ? "The server takes up to a minute to notice that the client is gone. Until then, calls hang."
      : "The server opens a port only while a client is connected for that port. No port is open.";
  const log = logs(cluster, "The client logs why it cannot connect.", workload, last.container);
  const restarting = fix("Restart the tunnel client", "None. The tunnel is already down.", [
    {
      steps: [restart(cluster, `Restart ${asCode(workload.name)}, so that a new pod connects.`, workload)],
      notes: ["If the tunnel drops again, the client's token or licence may be rejected. Check the client's log."],
    },
  ]);
  const looking = inquiry(
    `Let the client reach ${url}`,
    [log],
    [
      `Every firewall and Ingress on the path must let the pods of ${asCode(cluster.name)} reach ${url}, and must keep WebSockets open.`,
    ],
  );
  return [
    {
      subject: subjectOf(cluster, workload),
      effect: "breaks",
      places: placesOf(path, breaks),
      summary: `Tunnel client ${asCode(workload.name)} in ${asCode(cluster.name)} is not connected to its server.`,
      explanation: `${serverSide} A Ready pod does not mean that the client is connected.${isCutOff ? ` ${asCode(cluster.name)} cannot reach ${url}.` : caveat}`,
      evidence: [],
      fixes: isCutOff || last.isManaged || !rollsPods(workload) ? [looking] : [restarting, looking],
    },
  ];
}

export const tunnelDisconnected: LinkRule = {
  scope: "link",
  code: "tunnel-disconnected",
  title: "Tunnel is down",
  reads: { source: ["Service"] },
  alsoReads: {
    source: ["Deployment", "Ingress", "Node", "Pod"],
    target: ["Deployment", "Ingress", "Node", "Pod", "Service", "Tunnel"],
  },
  couldFail: "no mirror",
  explains: ["refused", "timed-out", "unreachable", "reset", "bad-status", "no-dns"],
  yieldsToHandshake: true,
  check: (path) =>
    allRoutes(path).flatMap((route) =>
      route.relays.flatMap((leg) =>
        isInletsLeg(leg) ? inletsOutages(path, route, leg) : relayOutages(path, route, leg),
      ),
    ),
  measured: { cause: "disconnected", check: notConnected },
};
