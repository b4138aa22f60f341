import { present } from "../collections";
import { nodeWithAddress, publishedAddresses } from "../cluster/services";
import { currentGatewayValues } from "../fixes/gateway";
import { editLink, LINK_EDIT_DISTURBS } from "../fixes/link";
import { describe, fix, inquiry } from "../fixes/steps";
import type { Gateway } from "../linkerd/gateway";
import { hostOf } from "../trace/addresses";
import type { LinkPath, Route } from "../trace/types";
import { evidence, gatewayRoutes, onRoute, type Fault, type LinkRule } from "./rule";

function notPublished(path: LinkPath, { cluster, service }: Gateway, routes: Route[]): Fault {
  const ports = `gateway.nodePort=${path.link.spec.gatewayPort ?? ""} and gateway.probe.nodePort=${path.link.spec.probeSpec.port ?? ""}`;
  return {
    subject: path.id,
    effect: "suspect",
    places: routes.map((route) => onRoute(path, route)),
    summary: `the Link dials a node of ${cluster.name}, where the gateway's Service has no NodePort`,
    explanation:
      "The Service is of type ClusterIP. Unless something else on that node relays to it, calls are refused.",
    evidence: [evidence(cluster, service, "spec.type", service.spec.type ?? "ClusterIP", "NodePort")],
    fixes: [
      inquiry(
        "Publish the gateway on the Link's ports",
        [describe(cluster, "See who changed the Service.", service)],
        [`In ${cluster.name}'s multicluster chart, set gateway.serviceType=NodePort, ${ports}.`],
      ),
    ],
  };
}

export const gatewayNoAddress: LinkRule = {
  scope: "link",
  code: "gateway-no-address",
  title: "Gateway has no address",
  reads: { source: [], target: ["Service", "Node"] },
  explains: "any",
  doubtsAddress: true,
  check: (path) => {
    const { gateway } = path;
    if (!gateway || gateway.service.spec.type === "NodePort" || publishedAddresses(gateway.service).length > 0)
      return [];
    const wantsBalancer = gateway.service.spec.type === "LoadBalancer";
    // A ClusterIP gateway is normal behind a relay. A Link that dials one of the nodes was made for NodePorts.
    const routes = gatewayRoutes(path).filter(
      (route) =>
        route.hops[0]?.kind === "external" &&
        (wantsBalancer || nodeWithAddress(gateway.cluster, hostOf(route)) !== undefined),
    );
    if (routes.length === 0) return [];
    if (!wantsBalancer) return [notPublished(path, gateway, routes)];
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
