import {
  controlledLeg,
  DATA_PORT_NAME,
  evidence,
  fix,
  gatewayPodPort,
  gatewayRoutes,
  groupBy,
  listed,
  mergePatch,
  onRoute,
  ownerNotes,
  PORT_WORDS,
  present,
  PROBE_PORT_NAME,
  proxyPort,
  refOf,
  reinject,
  subjectOf,
  unique,
  type Gateway,
  type GatewayLane,
  type LinkRule,
  type Route,
} from "./kit";

const PORT_NAMES = { traffic: DATA_PORT_NAME, probe: PROBE_PORT_NAME };

function missesProxy(route: Route): route is Route & { lane: GatewayLane; gateway: Gateway } {
  const { lane, gateway, arrival } = route;
  if (lane === "api" || !gateway || arrival?.heldBy || arrival?.kind === "direct") return false;
  return (
    !gateway.ports[lane] ||
    gatewayPodPort(gateway, lane) === proxyPort(gateway, lane === "traffic" ? "probe" : "traffic")
  );
}

export const gatewayPortMissing: LinkRule = {
  scope: "link",
  code: "gateway-port-missing",
  title: "Gateway Service lacks the port",
  reads: { source: [], target: ["Service"] },
  couldFail: "no mirror",
  explains: "any",
  yieldsToHandshake: true,
  check: (path) =>
    [...groupBy(gatewayRoutes(path).filter(missesProxy), ({ gateway }) => gateway)].map(([gateway, routes]) => {
      const { cluster, service } = gateway;
      const lanes = unique(routes.map(({ lane }) => lane));
      const mended = lanes.map((lane) => {
        const route = routes.find((one) => one.lane === lane) ?? routes[0];
        const { port, arrival } = route;
        const targetPort = proxyPort(gateway, lane);
        const dialled =
          arrival?.kind === "nodeport"
            ? { port: targetPort, nodePort: port }
            : { port: controlledLeg(route)?.landing?.port ?? port };
        return { ...(gateway.ports[lane] ?? { name: PORT_NAMES[lane], ...dialled }), protocol: "TCP", targetPort };
      });
      const isMisled = lanes.some((lane) => gateway.ports[lane]);
      const others = service.spec.ports.filter(({ name }) => !mended.some((one) => one.name === name));
      const described = (
        ports: readonly { name?: string; protocol?: string; port?: number; targetPort?: number | string }[],
      ): string =>
        ports
          .map((one) =>
            [one.name, one.protocol, `${String(one.port)}→${String(one.targetPort ?? one.port)}`]
              .filter(present)
              .join(" "),
          )
          .join(", ");
      return {
        subject: subjectOf(cluster, service),
        effect: "breaks",
        places: routes.map((route) => onRoute(path, route, "gateway")),
        summary: `the gateway's Service in ${cluster.name} does not lead to its ${listed(lanes.map((lane) => PORT_WORDS[lane]))}`,
        explanation: "The Service has no TCP port for it, or sends that port to the proxy's other one.",
        evidence: [
          evidence(cluster, service, "spec.ports", described(service.spec.ports), described([...mended, ...others])),
        ],
        fixes: [
          fix(
            "Restore the gateway Service's ports",
            `A balancer may take a moment to follow.${isMisled ? " The gateway restarts." : ""}`,
            [
              {
                steps: [
                  mergePatch(cluster, "Lead each port to the proxy's own.", service, {
                    spec: { ports: [...mended, ...others] },
                  }),
                ],
                undo: [mergePatch(cluster, "Put the ports back.", service, { spec: { ports: service.spec.ports } })],
                notes: ownerNotes(cluster, refOf(service), `have the ports ${described(mended)}`),
              },
              isMisled ? reinject(cluster, gateway.pods, "to end the connections that went to the wrong port") : {},
            ],
          ),
        ],
      };
    }),
};
