import { resolveService } from "../linkerd/dns";
import { endpointsOf } from "../cluster/endpoints";
import { nodeWithAddress } from "../cluster/nodes";
import { isHeadless } from "../cluster/services";
import { hostPortOfUrl } from "../net/url";
import type { Service } from "../model/objects";
import type { Hop } from "../model/report";
import { hostOf } from "./dial/addresses";
import { apiServerHop, apiService, gatewayHop } from "./dial/far-end";
import { gatewayRoute } from "./dial/gateway-route";
import { hop } from "./dial/hop";
import {
  legBehindExposure,
  legInSource,
  legOutside,
  legOutsideByPorts,
  legToAwaitedVm,
  legToVm,
} from "./flavours/inlets/leg";
import { tunnelRoute } from "./flavours/inlets/route";
import { relayRoute } from "./relay-route";
import type { Dial, LinkEnds, Route } from "./types";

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
    const unresolved = isTargetsApi(ends, dial) ? undefined : "Nothing read ties this address to the target";
    return { ...dial, hops: [apiServerHop(ends, ...dialled, unresolved)] };
  }
  const middle: Hop = relay
    ? hop("relay", {
        cluster: ends.source,
        object: relay,
        in: dialled,
        unresolved: "Where this Service sends traffic could not be read",
      })
    : hop("external", { title: dial.entry, in: dialled, unresolved: "Nothing read explains this address" });
  return { ...dial, hops: [middle, gatewayHop(ends, dial.lane)] };
}

function routeOutOfSource(ends: LinkEnds, dial: Dial): Route | undefined {
  const exposed = legBehindExposure(ends, dial);
  if (exposed) return tunnelRoute(ends, dial, exposed.leg, exposed.exposure);
  // The inlets operator publishes its server's address on the gateway's Service, so tunnels are tried first.
  const outside = legToVm(ends, dial) ?? legOutside(ends, dial);
  const direct = gatewayRoute(ends, dial);
  const isOnVm = (outside?.vm ?? outside?.client?.operator) && direct?.arrival?.expectedPort === dial.port;
  if (outside && (outside.forward || isOnVm || !direct)) return tunnelRoute(ends, dial, outside);
  const relayed = relayRoute(ends, dial, undefined, direct?.arrival);
  if (relayed && !relayed.relays?.[0]?.relay.isGuessed) return relayed;
  const guessed = direct ? undefined : (legToAwaitedVm(ends, dial) ?? legOutsideByPorts(ends, dial));
  return guessed ? tunnelRoute(ends, dial, guessed) : (relayed ?? direct);
}

/** Follows one address and port from the calling cluster to the far end of its lane. */
export function traceRoute(ends: LinkEnds, dial: Dial): Route {
  // Clusters often share address ranges. Inside the calling cluster, its own addresses win.
  const local =
    resolveService(ends.source, dial.entry, ends.link.metadata.namespace) ??
    resolveService(ends.source, hostOf(dial), ends.link.metadata.namespace);
  const leg = legInSource(ends, dial, local);
  const traced = leg
    ? tunnelRoute(ends, dial, leg)
    : local
      ? relayRoute(ends, dial, local)
      : routeOutOfSource(ends, dial);
  const route = traced ?? unexplainedRoute(ends, dial, local);
  return local && !isHeadless(local) ? { ...route, clusterIpOf: local } : route;
}
