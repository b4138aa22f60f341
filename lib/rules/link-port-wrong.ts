import { unique, uniqueBy } from "../collections";
import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { fix } from "../fixes/steps";
import type { GatewayLane } from "../linkerd/gateway";
import { LINK_PORT_FIELD } from "../linkerd/link";
import { listed } from "../text";
import type { Arrival, Route } from "../trace/types";
import { evidence, gatewayRoutes, onRoute, PORT_WORDS, type LinkRule } from "./rule";

type Missed = Route & { lane: GatewayLane; arrival: Arrival & { expectedPort: number } };

function missesPort(route: Route): route is Missed {
  const expected = route.arrival?.expectedPort;
  return expected !== undefined && expected !== route.port;
}

export const linkPortWrong: LinkRule = {
  scope: "link",
  code: "link-port-wrong",
  title: "Link has the wrong port",
  reads: { source: [], target: ["Service"] },
  explains: "any",
  yieldsToHandshake: true,
  check: (path) => {
    const routes = gatewayRoutes(path).filter(missesPort);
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
    const pinning = `So that they cannot change again, pin them in ${gateway.cluster.name}'s multicluster chart: gateway.nodePort=${String(traffic?.nodePort)}, gateway.probe.nodePort=${String(probe?.nodePort)}.`;
    return [
      {
        subject: path.id,
        effect: heldBy ? "suspect" : "breaks",
        places: routes.map((route) => onRoute(path, route)),
        summary: `the Link dials ${gateway.cluster.name} on ${listed(lanes.map(({ port }) => port))}, but the gateway's ${listed(
          lanes.map(
            ({ lane, arrival }) => `${PORT_WORDS[lane]} is ${isNodePort ? "NodePort " : ""}${arrival.expectedPort}`,
          ),
        )}`,
        explanation:
          "A Link records the gateway's ports when it is made, and nothing updates it." +
          (heldBy
            ? ` The dialled port belongs to the Service ${heldBy.metadata.name}. If that relays to the gateway, this is no fault.`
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
            ? fix("Take the odd address out of the Link", LINK_EDIT_DISTURBS, [
                editLink(path, "A Link has one port for all its addresses, and the others need this one.", {
                  gatewayAddress: sound.join(","),
                }),
              ])
            : fix("Put the gateway's ports in the Link", LINK_EDIT_DISTURBS, [
                editLink(path, "Correct the Link.", { gatewayPort: expected("traffic"), probePort: expected("probe") }),
                { notes: isNodePort ? [pinning] : [] },
              ]),
        ],
      },
    ];
  },
};
