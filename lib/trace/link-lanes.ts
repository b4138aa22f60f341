// Completes a Link's routes into its probe and API lanes, which start at its controller.
import { endpointsOf } from "../cluster/endpoints";
import { clusterIps } from "../cluster/services";
import type { GatewayLane } from "../linkerd/gateway";
import { linkPort } from "../linkerd/link";
import { canonicalHost } from "../net/ip";
import type { Hop } from "../model/report";
import { hostOf, knownIps } from "./dial/addresses";
import { apiServerHop, gatewayHop } from "./dial/far-end";
import { chained, hop } from "./dial/hop";
import { traceRoute } from "./route";
import type { LinkPath, Route } from "./types";

/** A route's hops, or a placeholder for them when the Link has no usable address. */
export function routeHops(path: LinkPath, lane: GatewayLane, route: Route | undefined): Hop[] {
  const unresolved = "The Link has no usable address and port";
  return route?.hops ?? [hop("external", { title: "no address", unresolved }), gatewayHop(path, lane)];
}

function controllerHop({ source, controller }: LinkPath): Hop {
  const object = controller.workload;
  return hop("client", {
    cluster: source,
    object,
    title: "controller",
    unresolved: object ? undefined : "No controller was found",
  });
}

export function probeLane(path: LinkPath, route: Route | undefined): Hop[] {
  const { source, link, controller } = path;
  const service = controller.probeService;
  const port = linkPort(link, "probe");
  const serviceHop = hop("mirror", {
    cluster: source,
    object: service,
    title: service?.metadata.name ?? "probe Service",
    in: [service && clusterIps(service)[0], service?.spec.ports[0]?.port],
    note: service?.spec.type,
    unresolved: service ? undefined : "No probe Service was found",
  });
  const front = [controllerHop(path), serviceHop];
  if (service?.spec.type === "ExternalName" && port !== undefined) {
    const entry = canonicalHost(service.spec.externalName ?? "");
    const detour = traceRoute(path, { lane: "probe", entry, ip: knownIps(source, link, entry)?.[0], port });
    return chained([...front, ...detour.hops]);
  }
  const endpoints = service && endpointsOf(source, service);
  const endpointsHop = hop("endpoints", {
    cluster: source,
    object: endpoints?.object,
    title: route ? hostOf(route) : "endpoints",
    in: [route && hostOf(route), port],
    unresolved: endpoints ? undefined : "The probe Service's Endpoints were not found",
  });
  return chained([...front, endpointsHop, ...routeHops(path, "probe", route)]);
}

export function apiLane(path: LinkPath, route: Route | undefined): Hop[] {
  const unresolved = path.source.hasRead("Secret")
    ? "The Link's credentials were not found"
    : "The address is in the Link's credentials, which were not read";
  return chained([controllerHop(path), ...(route?.hops ?? [apiServerHop(path, undefined, undefined, unresolved)])]);
}
