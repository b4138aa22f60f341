// Where on a path a fault is.
import type { Service } from "../../model/objects";
import type { HopId, Lane } from "../../model/report";
import { flatMirrors } from "../../trace/mirrors";
import { entryOf } from "../../trace/route";
import type { LinkPath, MirrorPath, Route } from "../../trace/types";
import type { Effect, Place } from "./rule";

/** The edge into a hop of a route; by default, into its first. */
export function onRoute(link: LinkPath, route: Route, into = entryOf(route).id): Place {
  return { lane: route.lane, into, link, route };
}

export function onMirror(mirror: MirrorPath, into: HopId): Place {
  return { lane: "traffic", into, link: mirror.link, mirror };
}

/** As `onMirror`, for a fault that depends on who calls. */
export function onCallsTo(mirror: MirrorPath, into: HopId): Place {
  return { lane: "traffic", into, link: mirror.link, mirror, concernsCallers: true };
}

/** Limits a place on a mirror to some of its ports. */
export function onPorts(place: Place, ports: number[], effect: Effect): Place {
  return { ...place, ports: new Map(ports.map((port) => [port, effect])) };
}

export function onLane(link: LinkPath, lane: Lane, into: HopId): Place {
  return { lane, into, link };
}

export function onExport(link: LinkPath, exported: Service): Place {
  return { lane: "traffic", into: "mirror", link, offPath: true, exported };
}

/** A missing mirror is an error only when its Link mirrors nothing at all. */
export function effectOfNoMirror({ mirrors }: LinkPath): Effect {
  return mirrors.length === 0 ? "breaks" : "risk";
}

export function gatewayRoutes({ routes }: LinkPath): Route[] {
  return [...routes.traffic, ...routes.probe];
}

/** The edge into the gateway, on both of its lanes and from every address. */
export function intoGateway(path: LinkPath): Place[] {
  return gatewayRoutes(path).map((route) => onRoute(path, route, "gateway"));
}

/** Wherever a Link's callers open mTLS: into the gateway, or on a flat network into the pods. */
export function onHandshakes(path: LinkPath): Place[] {
  return [...intoGateway(path), ...flatMirrors(path).map((mirror) => onMirror(mirror, "pods"))];
}
