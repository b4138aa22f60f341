import {
  asCode,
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
  restartImpact,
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
      const fixed = lanes.map((lane) => {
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
      const others = service.spec.ports.filter(({ name }) => !fixed.some((one) => one.name === name));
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
        summary: `The gateway's Service in ${asCode(cluster.name)} does not forward to the gateway's ${listed(lanes.map((lane) => PORT_WORDS[lane]))}.`,
        explanation: "The Service lacks that TCP port, or sends it to the proxy's other port.",
        evidence: [
          evidence(cluster, service, "spec.ports", described(service.spec.ports), described([...fixed, ...others])),
        ],
        fixes: [
          fix(
            "Restore the gateway Service's ports",
            `A load balancer may take a moment to update.${isMisled ? ` ${restartImpact(cluster, gateway.pods)}` : ""}`,
            [
              {
                steps: [
                  mergePatch(cluster, "Point each Service port to the matching proxy port.", service, {
                    spec: { ports: [...fixed, ...others] },
                  }),
                ],
                undo: [
                  mergePatch(cluster, "Restore the previous ports.", service, { spec: { ports: service.spec.ports } }),
                ],
                notes: ownerNotes(cluster, refOf(service), `set the ports to ${asCode(described(fixed))}`),
              },
              isMisled ? reinject(cluster, gateway.pods, "to close the connections that went to the wrong port") : {},
            ],
          ),
        ],
      };
    }),
};
