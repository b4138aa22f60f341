import { endpointsOf } from "../cluster/endpoints";
import { nodeWithAddress } from "../cluster/nodes";
import { isHeadless } from "../cluster/services";
import { resolveService } from "../linkerd/dns";
import type { Service } from "../model/objects";
import type { Hop } from "../model/report";
import { hostPortOfUrl } from "../net/url";
import { hostOf } from "./dial/addresses";
import type { Dial, LinkEnds } from "./dial/dial";
import { apiServerHop, apiService, gatewayHop } from "./dial/far-end";
import { directWay } from "./dial/direct-way";
import { hop } from "./dial/hop";
import { relayedWay } from "./relay-route";
import type { Route } from "./types";

function isTargetsApi(ends: LinkEnds, { entry, port }: Dial): boolean {
  const { target } = ends;
  if (!target) return false;
  const read = hostPortOfUrl(target.snapshot.server);
  const service = apiService(ends);
  const own = service && endpointsOf(target, service);
  const isOnItsNode = own?.ready.some(({ ip }) => ip === entry) || nodeWithAddress(target, entry) !== undefined;
  return (read?.host === entry && read.port === port) || (isOnItsNode && (own?.ports.includes(port) ?? true));
}

/** A route that is drawn to its end although its middle is not understood. */
function unexplainedRoute(ends: LinkEnds, dial: Dial, relay: Service | undefined): Route {
  const dialled: [string, number] = [hostOf(dial), dial.port];
  if (dial.lane === "api") {
    const unresolved = isTargetsApi(ends, dial) ? undefined : "This address could not be matched to the target cluster";
    return { ...dial, relays: [], hops: [apiServerHop(ends, ...dialled, unresolved)] };
  }
  const middle: Hop = relay
    ? hop("relay", {
        cluster: ends.source,
        object: relay,
        in: dialled,
        unresolved: "The backends of this Service could not be read",
      })
    : hop("external", { title: dial.entry, in: dialled, unresolved: "This address matches no object that was read" });
  return { ...dial, relays: [], isExternal: !relay, hops: [middle, gatewayHop(ends, dial.lane)] };
}

/** Follows one address and port from the calling cluster to the far end of its lane. */
export function traceRoute(ends: LinkEnds, dial: Dial): Route {
  // Clusters often share address ranges. Inside the calling cluster, its own addresses win.
  const local =
    resolveService(ends.source, dial.entry, ends.link.metadata.namespace) ??
    resolveService(ends.source, hostOf(dial), ends.link.metadata.namespace);
  const direct = local ? undefined : directWay(ends, dial);
  const way = relayedWay(ends, dial, local, direct?.arrival) ?? direct;
  const route: Route = way ? { ...dial, relays: [], ...way } : unexplainedRoute(ends, dial, local);
  return local && !isHeadless(local) ? { ...route, clusterIpOf: local } : route;
}

/** The hop at the dialled address. */
export function entryOf({ hops: [first = hop("external", {})] }: Route): Hop {
  return first;
}
