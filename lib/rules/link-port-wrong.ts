import {
  agreeing,
  asCode,
  editLink,
  evidence,
  fix,
  gatewayRoutes,
  LINK_EDIT_DISTURBS,
  LINK_PORT_FIELD,
  listed,
  onRoute,
  present,
  unique,
  uniqueBy,
  type Arrival,
  type GatewayLane,
  type LinkPath,
  type LinkRule,
  type Route,
} from "./kit";

/** A route whose port is not the one that the gateway has at that address. */
interface Miss {
  route: Route;
  lane: GatewayLane;
  entry: string;
  port: number;
  arrival: Arrival & { expectedPort: number };
}

/** Manifests hold no node and no balancer address, so the Link's address is taken to be the Service's. */
function assumedArrival({ gateway }: LinkPath, { isExternal }: Route, lane: GatewayLane): Arrival | undefined {
  if (!gateway?.cluster.isRendered || !isExternal) return undefined;
  const [{ type }, port] = [gateway.service.spec, gateway.ports[lane]];
  if (type === "NodePort") return { kind: "nodeport", gateway, expectedPort: port?.nodePort };
  return type === "LoadBalancer" ? { kind: "loadbalancer", gateway, expectedPort: port?.port } : undefined;
}

function missOn(path: LinkPath, route: Route): Miss | undefined {
  const { lane, entry, port } = route;
  if (lane === "api") return undefined;
  const arrival = route.arrival ?? assumedArrival(path, route, lane);
  const expectedPort = arrival?.expectedPort;
  return arrival && expectedPort !== undefined && expectedPort !== port
    ? { route, lane, entry, port, arrival: { ...arrival, expectedPort } }
    : undefined;
}

export const linkPortWrong: LinkRule = {
  scope: "link",
  code: "link-port-wrong",
  title: "Link has the wrong port",
  reads: { source: [], target: ["Service"] },
  alsoReads: { target: ["Node"] },
  couldFail: "no mirror",
  explains: "any",
  yieldsToHandshake: true,
  check: (path) => {
    const routes = gatewayRoutes(path)
      .map((route) => missOn(path, route))
      .filter(present);
    const lanes = uniqueBy(routes, ({ lane }) => lane);
    const [first] = lanes;
    if (!first) return [];
    const { gateway, kind, heldBy } = first.arrival;
    const isNodePort = kind === "nodeport";
    const expected = (lane: GatewayLane): number | undefined =>
      lanes.find((one) => one.lane === lane)?.arrival.expectedPort;
    const sound = unique(path.addresses.map(({ entry }) => entry)).filter(
      (entry) => !routes.some((route) => route.entry === entry),
    );
    const isRightElsewhere = path.routes[first.lane].some(({ entry, arrival }) => arrival && sound.includes(entry));
    const { traffic, probe } = gateway.ports;
    const pinning = `To keep the NodePorts from changing again, pin them in the multicluster chart of ${asCode(gateway.cluster.name)}: ${asCode(`gateway.nodePort=${String(traffic?.nodePort)}`)}, ${asCode(`gateway.probe.nodePort=${String(probe?.nodePort)}`)}.`;
    const isSwapped =
      lanes.length === 2 && lanes.every(({ port }) => lanes.some(({ arrival }) => arrival.expectedPort === port));
    const used = listed(lanes.map(({ lane, port }) => `${lane === "probe" ? "probe " : ""}port ${port}`));
    const isAssumed = first.route.arrival === undefined && !isSwapped;
    return [
      {
        subject: path.id,
        effect: heldBy || isAssumed ? "suspect" : "breaks",
        places: routes.map(({ route }) => onRoute(path, route)),
        summary: `Link ${asCode(path.link.metadata.name)} uses ${used}. The gateway's ${isNodePort ? "NodePort" : "port"}${agreeing(lanes, " is", "s are")} ${listed(lanes.map(({ arrival }) => arrival.expectedPort))}.`,
        explanation:
          "A Link stores the gateway's ports when it is created, and is never updated." +
          (heldBy
            ? ` The port in the Link belongs to Service ${asCode(heldBy.metadata.name)}. Ignore this if that Service forwards to the gateway.`
            : isAssumed
              ? " Ignore this if an external load balancer maps the ports."
              : ""),
        evidence: lanes.flatMap(({ lane, port, arrival }) => [
          evidence(path.source, path.link, LINK_PORT_FIELD[lane], port, arrival.expectedPort),
          evidence(
            gateway.cluster,
            gateway.service,
            `spec.ports[${gateway.ports[lane]?.name ?? ""}].${isNodePort ? "nodePort" : "port"}`,
            arrival.expectedPort,
            "the same as in the Link",
          ),
        ]),
        fixes: [
          isRightElsewhere
            ? fix("Remove the mismatched address from the Link", LINK_EDIT_DISTURBS, [
                editLink(
                  path,
                  "A Link has one port for all its addresses, and the other addresses need the current port.",
                  {
                    gatewayAddress: sound.join(","),
                  },
                ),
              ])
            : fix("Put the gateway's ports in the Link", LINK_EDIT_DISTURBS, [
                editLink(path, "Set the Link's ports.", {
                  gatewayPort: expected("traffic"),
                  probePort: expected("probe"),
                }),
                { notes: isNodePort ? [pinning] : [] },
              ]),
        ],
      },
    ];
  },
};
