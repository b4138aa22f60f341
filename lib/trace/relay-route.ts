// Follows a port through a relay, and through a second if the first leads to one, and draws them as hops.
import { podIps } from "../cluster/pods";
import { present } from "../collections";
import type { Gateway } from "../linkerd/gateway";
import type { Service } from "../model/objects";
import type { Hop, HopId } from "../model/report";
import { hostOf } from "./dial/addresses";
import type { Arrival, Dial, LinkEnds } from "./dial/dial";
import { apiServerHop, apiService, gatewayHop, intendedGateway } from "./dial/far-end";
import { rightUpstream } from "./dial/direct-way";
import { hop } from "./dial/hop";
import { findRelay, type Found } from "./find-relay";
import { FLAVOURS } from "./flavours";
import { exposureHop, frontHop } from "./relays/entrances";
import {
  isDeadEnd,
  landingOf,
  lastEndOf,
  namesAbsentService,
  namespaceOf,
  onwardDial,
  portAt,
  servesGateway,
  serviceAt,
  upstreamText,
} from "./relays/landing";
import type { GatewayTarget, Relay, RelayedWay, RelayEnd, RelayLeg, Upstream } from "./relays/relay";

/** What is past a relay. `hops` stops short of the lane's last. */
interface Beyond extends Pick<RelayLeg, "landing" | "missed"> {
  legs: RelayLeg[];
  hops: Hop[];
  gateway?: Gateway;
  unresolved?: string;
}

const NOTHING = { legs: [], hops: [] };

/** Undefined for a second tunnel, which is not followed. */
function endIdsOf({ relay }: Found, taken: HopId[]): [entry: HopId, last: HopId] | undefined {
  if (relay.exit) return taken.includes("tunnel-server") ? undefined : ["tunnel-server", "tunnel-client"];
  return taken.includes("relay") ? ["second-relay", "second-relay"] : ["relay", "relay"];
}

/** Where a relay beside the gateway should lead, if its upstream is known to be something else. */
function missedGateway(ends: LinkEnds, { lane }: Dial, end: RelayEnd, to: Upstream): GatewayTarget | undefined {
  const [gateway, service] = [intendedGateway(ends), serviceAt(end, to)];
  if (!gateway || lane === "api" || end.cluster !== gateway.cluster) return undefined;
  const right = rightUpstream(gateway, lane);
  const isWrong = service
    ? isDeadEnd(gateway.cluster, service)
    : namesAbsentService(gateway.cluster, to.host, namespaceOf(end));
  return right && isWrong ? { ...right, service: gateway.service } : undefined;
}

function beyond(ends: LinkEnds, dial: Dial, end: RelayEnd, to: Upstream, taken: HopId[] | undefined): Beyond {
  const service = serviceAt(end, to);
  const port = portAt(service, to);
  const unexplained = { ...NOTHING, unresolved: `Upstream ${upstreamText(to) ?? ""} matches no object that was read` };
  if (dial.lane === "api") return service && service === apiService(ends) ? NOTHING : unexplained;
  const landing = landingOf(ends, end, to, dial.lane);
  const landed = landing && { legs: [], hops: landing.hops, gateway: landing.gateway, landing };
  if (landed && landing.port === landing.right?.port) return landed;
  if (taken && end.cluster && port !== undefined && !(landing && service)) {
    const onward = onwardDial(dial.lane, to.host, port);
    const next = findRelay(ends, end.cluster, onward, service);
    const followed = next && (next.forward ?? !landing) && follow(ends, onward, next, taken);
    if (followed) return followed;
  }
  if (landed?.landing.right) return { ...landed, missed: landed.landing.right };
  return { ...unexplained, missed: missedGateway(ends, dial, end, to) };
}

function whyUnfollowed({ relay, entrance, forward }: Found): string {
  if (typeof forward?.to === "string") return forward.to;
  return entrance?.isShut
    ? "The relay's Service has no such port"
    : (relay.gap ?? "The relay does not forward this port");
}

function ownHops(found: Found, dial: Dial, [entryId, lastId]: [HopId, HopId], unresolved: string | undefined): Hop[] {
  const { relay, forward } = found;
  const { product, entry, exit, listen, isGuessed } = relay;
  const last = lastEndOf(relay, forward);
  const to = typeof forward?.to === "object" ? forward.to : undefined;
  const endHop = (id: HopId, end: RelayEnd, parts: Parameters<typeof hop>[1]): Hop =>
    hop(id, {
      cluster: end.cluster,
      object: end.object,
      title: end.title,
      in: [end.host?.pods.flatMap(podIps)[0] ?? (end === entry ? hostOf(dial) : undefined), listen],
      note: product,
      ...parts,
    });
  const why = unresolved ?? (isGuessed ? "The client's server address could not be matched to this server" : undefined);
  const lastHop = endHop(lastId, last, {
    out: to && [to.host, portAt(serviceAt(last, to), to)],
    unresolved: why && `${product}: ${why}`,
  });
  return exit ? [endHop(entryId, entry, {}), lastHop] : [lastHop];
}

function follow(ends: LinkEnds, dial: Dial, found: Found, taken: HopId[]): Beyond | undefined {
  const { relay, entrance, forward } = found;
  const ids = endIdsOf(found, taken);
  if (!ids) return undefined;
  const last = lastEndOf(relay, forward);
  const before = entrance?.exposure
    ? exposureHop(entrance.cluster, entrance.exposure, dial)
    : entrance?.front && frontHop(entrance.front, dial);
  const front = before && !taken.includes(before.id) ? before : undefined;
  const used = [...taken, ...ids, front?.id].filter(present);
  const rest: Beyond =
    typeof forward?.to === "object"
      ? beyond(ends, dial, last, forward.to, taken.length === 0 ? used : undefined)
      : { ...NOTHING, unresolved: whyUnfollowed(found) };
  const later = rest.hops.filter(({ id }) => !used.includes(id));
  const next = later[0]?.id ?? (dial.lane === "api" ? "service" : "gateway");
  const leg: RelayLeg = {
    ...found,
    dial,
    last,
    hopIds: { front: front?.id ?? ids[0], entry: ids[0], last: ids[1], next },
    landing: rest.landing,
    isAstray: rest.missed !== undefined,
    missed: rest.missed,
  };
  return {
    legs: [leg, ...rest.legs],
    hops: [front, ...ownHops(found, dial, ids, rest.unresolved), ...later].filter(present),
    gateway: rest.gateway,
  };
}

/** Nothing but a port ties the address to a server that was not read. */
function isGuessedOutside({ isGuessed, entry }: Relay): boolean {
  return !!isGuessed && !entry.host;
}

/** Where the gateway's own Service is on the address too, the relay must have the better claim to the port. */
function outranks(ends: LinkEnds, { relay, forward }: Found, { heldBy, expectedPort }: Arrival, dial: Dial): boolean {
  if (relay.ownsAddress) return true;
  if (isGuessedOutside(relay)) return false;
  const mayBeOurs = relay.gap !== undefined || servesGateway(ends, relay);
  if (expectedPort === dial.port) return forward !== undefined && servesGateway(ends, relay);
  return mayBeOurs && (forward !== undefined || heldBy !== undefined);
}

function foundWay(ends: LinkEnds, dial: Dial, local: Service | undefined, arrival?: Arrival): RelayedWay | undefined {
  const found = findRelay(ends, ends.source, dial, local);
  if (!found || (arrival && !outranks(ends, found, arrival, dial))) return undefined;
  // An API server often shares its address with a relay that has nothing to do with it.
  if (dial.lane === "api" && !found.forward && !local) return undefined;
  const followed = follow(ends, dial, found, []);
  if (!followed) return undefined;
  const { legs, hops, gateway } = followed;
  const out = hops.at(-1)?.out;
  const isFollowed = hops.every(({ resolved }) => resolved);
  const end =
    dial.lane === "api"
      ? apiServerHop(
          ends,
          out?.address ?? undefined,
          out?.port ?? undefined,
          isFollowed ? undefined : "The relay could not be traced this far",
        )
      : gatewayHop(ends, dial.lane, gateway);
  return { relays: legs, gateway, hops: [...hops, end] };
}

/** A flavour that follows the address by itself wins, unless it only guesses and another is sure. */
export function relayedWay(ends: LinkEnds, dial: Dial, local?: Service, arrival?: Arrival): RelayedWay | undefined {
  const own = FLAVOURS.map((flavour) => flavour.follow?.(ends, dial, local, arrival)).find(present);
  if (own && !own.relays.some(({ relay }) => isGuessedOutside(relay))) return own;
  const found = foundWay(ends, dial, local, arrival);
  return found?.relays[0]?.relay.isGuessed ? (own ?? found) : (found ?? own);
}
