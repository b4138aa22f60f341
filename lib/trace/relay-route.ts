// Follows a port through a relay, and through a second if the first leads to one, and draws them as hops.
import { present } from "../collections";
import { podIps } from "../cluster/pods";
import type { Gateway } from "../linkerd/gateway";
import type { Service } from "../model/objects";
import type { Hop, HopKind } from "../model/report";
import { hostOf } from "./dial/addresses";
import { apiServerHop, apiService, gatewayHop, intendedGateway } from "./dial/far-end";
import { rightUpstream } from "./dial/gateway-route";
import { hop } from "./dial/hop";
import { exposureHop, frontHop } from "./flavours/inlets/route";
import type { Arrival, Dial, LinkEnds, Route } from "./types";
import { findRelay, type Found } from "./find-relay";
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
import type { Destination, RelayEnd, RelayLeg, Upstream } from "./relays/relay";

/** What lies past a relay. `hops` stops short of the lane's last. */
interface Beyond extends Pick<RelayLeg, "landing" | "missed"> {
  legs: RelayLeg[];
  hops: Hop[];
  gateway?: Gateway;
  unresolved?: string;
}

const NOTHING = { legs: [], hops: [] };

/** Findings and drawings know a hop by its kind, so a second relay is drawn as the ingress to its cluster. */
function kindsOf({ relay }: Found, taken: HopKind[]): [entry: HopKind, last: HopKind] | undefined {
  if (relay.exit) return taken.includes("tunnel-server") ? undefined : ["tunnel-server", "tunnel-client"];
  return taken.includes("relay") ? ["ingress", "ingress"] : ["relay", "relay"];
}

/** Where a relay beside the gateway should lead, if its upstream is known to be something else. */
function missedGateway(ends: LinkEnds, { lane }: Dial, end: RelayEnd, to: Upstream): Destination | undefined {
  const [gateway, service] = [intendedGateway(ends), serviceAt(end, to)];
  if (!gateway || lane === "api" || end.cluster !== gateway.cluster) return undefined;
  const right = rightUpstream(gateway, lane);
  const isWrong = service
    ? isDeadEnd(gateway.cluster, service)
    : namesAbsentService(gateway.cluster, to.host, namespaceOf(end));
  return right && isWrong ? { ...right, service: gateway.service } : undefined;
}

function beyond(ends: LinkEnds, dial: Dial, end: RelayEnd, to: Upstream, taken: HopKind[] | undefined): Beyond {
  const service = serviceAt(end, to);
  const port = portAt(service, to);
  const unexplained = { ...NOTHING, unresolved: `Nothing read explains its upstream ${upstreamText(to) ?? ""}` };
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
  return entrance?.isShut ? "Its Service has no such port" : (relay.gap ?? "It forwards nothing for this port");
}

function ownHops(
  found: Found,
  dial: Dial,
  [entryKind, lastKind]: [HopKind, HopKind],
  unresolved: string | undefined,
): Hop[] {
  const { relay, forward } = found;
  const { product, entry, exit, listen, isGuessed } = relay;
  const last = lastEndOf(relay, forward);
  const to = typeof forward?.to === "object" ? forward.to : undefined;
  const endHop = (kind: HopKind, end: RelayEnd, parts: Parameters<typeof hop>[1]): Hop =>
    hop(kind, {
      cluster: end.cluster,
      object: end.object,
      title: end.title,
      in: [end.host?.pods.flatMap(podIps)[0] ?? (end === entry ? hostOf(dial) : undefined), listen],
      note: product,
      ...parts,
    });
  const why = unresolved ?? (isGuessed ? "Nothing read ties its server's address to this server" : undefined);
  const lastHop = endHop(lastKind, last, {
    out: to && [to.host, portAt(serviceAt(last, to), to)],
    unresolved: why && `${product}: ${why}`,
  });
  return exit ? [endHop(entryKind, entry, {}), lastHop] : [lastHop];
}

function follow(ends: LinkEnds, dial: Dial, found: Found, taken: HopKind[]): Beyond | undefined {
  const { relay, entrance, forward } = found;
  const kinds = kindsOf(found, taken);
  if (!kinds) return undefined;
  const last = lastEndOf(relay, forward);
  const door = entrance?.exposure
    ? exposureHop(entrance.cluster, entrance.exposure, dial)
    : entrance?.front && frontHop(entrance.front, dial);
  const front = door && !taken.includes(door.kind) ? door : undefined;
  const used = [...taken, ...kinds, front?.kind].filter(present);
  const rest: Beyond =
    typeof forward?.to === "object"
      ? beyond(ends, dial, last, forward.to, taken.length === 0 ? used : undefined)
      : { ...NOTHING, unresolved: whyUnfollowed(found) };
  const later = rest.hops.filter(({ kind }) => !used.includes(kind));
  const next = later[0]?.kind ?? (dial.lane === "api" ? "service" : "gateway");
  const leg: RelayLeg = {
    ...found,
    dial,
    last,
    kinds: { front: front?.kind ?? kinds[0], entry: kinds[0], last: kinds[1], next },
    landing: rest.landing,
    missed: rest.missed,
  };
  return {
    legs: [leg, ...rest.legs],
    hops: [front, ...ownHops(found, dial, kinds, rest.unresolved), ...later].filter(present),
    gateway: rest.gateway,
  };
}

/** Where the gateway's own Service is on the address too, the relay must have the better claim to the port. */
function outranks(ends: LinkEnds, { relay, forward }: Found, { heldBy, expectedPort }: Arrival, dial: Dial): boolean {
  if (relay.ownsAddress) return true;
  if (relay.isGuessed && !relay.entry.host) return false;
  const mayBeOurs = relay.gap !== undefined || servesGateway(ends, relay);
  if (expectedPort === dial.port) return forward !== undefined && servesGateway(ends, relay);
  return mayBeOurs && (forward !== undefined || heldBy !== undefined);
}

export function relayRoute(
  ends: LinkEnds,
  dial: Dial,
  local: Service | undefined,
  arrival?: Arrival,
): Route | undefined {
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
          isFollowed ? undefined : "The relay could not be followed this far",
        )
      : gatewayHop(ends, dial.lane, gateway);
  return { ...dial, relays: legs, gateway, hops: [...hops, end] };
}
