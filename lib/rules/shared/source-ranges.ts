// A sign that a balancer shuts the calling cluster out. It is no proof, since NAT is in no object.
import { podIps } from "../../cluster/pods";
import { widenSourceRanges } from "../../fixes/network";
import { inNetworks, isIp, isPrivate } from "../../net/ip";
import { asCode, listed } from "../../text";
import type { LinkPath, Route } from "../../trace/types";
import { evidence } from "./evidence";
import { gatewayRoutes, onRoute } from "./places";
import type { Fault } from "./rule";

/** Behind NAT, the address that a balancer sees is in no object. It is known only from nodes of its own kind. */
function egressAddresses({ source }: LinkPath, route: Route): string[] {
  const addresses = source
    .all("Node")
    .flatMap(({ status }) => status.addresses.map(({ address }) => address))
    .filter(isIp);
  const isInternal = route.ip !== undefined && isPrivate(route.ip);
  return addresses.filter((address) => isPrivate(address) === isInternal);
}

export function sourceRangesHint(path: LinkPath): Fault[] {
  const { source, gateway } = path;
  const ranges = gateway?.service.spec.loadBalancerSourceRanges.map((range) => range.trim()) ?? [];
  if (!gateway || ranges.length === 0) return [];
  const routes = gatewayRoutes(path).filter((route) => {
    const known = egressAddresses(path, route);
    const possible = [...known, ...path.controller.pods.flatMap(podIps)];
    return (
      route.arrival?.kind === "loadbalancer" &&
      known.length > 0 &&
      !possible.some((address) => inNetworks(address, ranges))
    );
  });
  if (!routes[0]) return [];
  const { cluster, service } = gateway;
  const addresses = egressAddresses(path, routes[0]);
  return [
    {
      subject: `${path.id}/source-ranges`,
      effect: "suspect",
      places: routes.map((route) => onRoute(path, route)),
      summary: `The gateway's \`loadBalancerSourceRanges\` in ${asCode(cluster.name)} include no node of ${asCode(source.name)}.`,
      explanation: `The load balancer drops traffic from other addresses. Ignore this if ${asCode(source.name)} uses a NAT address in one of those ranges. A probe from ${asCode(source.name)} can confirm this.`,
      evidence: [
        evidence(cluster, service, "spec.loadBalancerSourceRanges", ranges.join(","), `also ${listed(addresses, 3)}`),
      ],
      fixes: [widenSourceRanges(cluster, service, addresses, source.name)],
    },
  ];
}
