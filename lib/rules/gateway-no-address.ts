import { present } from "../collections";
import { publishedAddresses } from "../cluster/services";
import { currentGatewayValues } from "../fixes/gateway";
import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { describe, fix, inquiry } from "../fixes/steps";
import { evidence, gatewayRoutes, onRoute, type LinkRule } from "./rule";

export const gatewayNoAddress: LinkRule = {
  scope: "link",
  code: "gateway-no-address",
  title: "Gateway has no balancer",
  reads: { source: [], target: ["Service", "Node"] },
  explains: "any",
  check: (path) => {
    const { gateway } = path;
    if (gateway?.service.spec.type !== "LoadBalancer" || publishedAddresses(gateway.service).length > 0) return [];
    const routes = gatewayRoutes(path).filter(({ hops }) => hops[0]?.kind === "external");
    if (routes.length === 0) return [];
    const { cluster, service } = gateway;
    const byNodePort = currentGatewayValues(gateway);
    return [
      {
        subject: path.id,
        effect: "suspect",
        places: routes.map((route) => onRoute(path, route)),
        summary: `the gateway's LoadBalancer in ${cluster.name} has no address`,
        explanation:
          "No balancer serves the gateway's Service, and the Link's address is no node's. Unless something outside Kubernetes forwards that address, calls time out.",
        evidence: [
          evidence(
            cluster,
            service,
            "status.loadBalancer.ingress",
            "empty",
            path.link.spec.gatewayAddress ?? "an address",
          ),
        ],
        fixes: [
          inquiry("Find out why no balancer is assigned", [describe(cluster, "Read the Service's Events.", service)]),
          byNodePort &&
            fix(
              "Go through the gateway's NodePorts meanwhile",
              LINK_EDIT_DISTURBS,
              [editLink(path, "Give the Link the nodes and NodePorts.", byNodePort.change)],
              byNodePort.guesses,
            ),
        ].filter(present),
      },
    ];
  },
};
