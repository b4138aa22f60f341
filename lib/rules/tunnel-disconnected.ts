import {
  allRoutes,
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
  const url = relay?.control?.url ? hostPort(relay.control.url.host, relay.control.url.port) : "its server";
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
  const log = logs(cluster, "The client logs why it cannot connect.", workload, last.container);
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
