import { present, uniqueBy } from "../collections";
import { trustBundleOf } from "../linkerd/roots";
import { probeKey, type ProbeTarget } from "../model/probe";
import type { Snapshot } from "../model/snapshot";
import { isHostName, isLoopback } from "../net/ip";
import { hostOf } from "../trace/addresses";
import { tracePaths } from "../trace/paths";
import type { LinkPath, Route } from "../trace/types";

export interface PlannedProbe {
  target: ProbeTarget;
  /** PEM. Undefined when the calling cluster's roots were not read. */
  roots: string | undefined;
  /** The address means something only inside the calling cluster, so it is not dialled from elsewhere. */
  insideOnly: boolean;
  /** The calling cluster is itself the target of a cluster that was named before it. */
  isFromFarSide: boolean;
}

/** The probe that tests a route. A Link whose identity or path could not go on the wire gets none. */
export function probeTargetOf({ source, link }: LinkPath, route: Route): ProbeTarget | undefined {
  const where = { cluster: source.name, host: hostOf(route), port: route.port };
  const {
    gatewayIdentity: identity = "",
    probeSpec: { path = "" },
  } = link.spec;
  if (route.lane === "traffic") return isHostName(identity) ? { type: "handshake", ...where, identity } : undefined;
  return route.lane === "probe" && /^\/[!-~]*$/.test(path) ? { type: "http", ...where, path } : undefined;
}

function isInsideOnly(route: Route): boolean {
  const [first] = route.hops;
  return (
    isLoopback(hostOf(route)) || (first?.cluster !== null && !["loadbalancer", "nodeport"].includes(first?.kind ?? ""))
  );
}

/** One probe per distinct endpoint. Only Links in live clusters give targets: never a file or the demo. */
export function planProbes(snapshot: Snapshot): PlannedProbe[] {
  const paths = tracePaths(snapshot)
    .filter(({ cluster }) => cluster.snapshot.source === "live")
    .flatMap(({ links }) => links);
  const planned = paths.flatMap((path, index) => {
    const isFromFarSide = paths.slice(0, index).some(({ target }) => target === path.source);
    return [...path.routes.traffic, ...path.routes.probe].map((route) => {
      const target = probeTargetOf(path, route);
      return (
        target && { target, roots: trustBundleOf(path.source)?.pem, insideOnly: isInsideOnly(route), isFromFarSide }
      );
    });
  });
  return uniqueBy(planned.filter(present), ({ target }) => probeKey(target));
}
