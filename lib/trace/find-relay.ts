// Finds the relay, of any flavour, that takes a dialled address and port.
import type { ClusterView } from "../cluster/view";
import { present, unique } from "../collections";
import type { Service } from "../model/objects";
import type { Dial, LinkEnds } from "./dial/dial";
import { FLAVOURS } from "./flavours";
import { entranceOf, entrancesAt } from "./relays/entrances";
import { forwardsToLane, servesGateway } from "./relays/landing";
import type { Entrance, Relay, RelayForward } from "./relays/relay";

export interface Found {
  relay: Relay;
  entrance?: Entrance;
  forward: RelayForward | undefined;
}

function withForward(ends: LinkEnds, { lane }: Dial, relay: Relay, entrance?: Entrance): Found {
  if (entrance?.isShut || relay.listen === undefined) return { relay, entrance, forward: undefined };
  const asHttp = (): RelayForward | undefined =>
    lane === "api" || relay.gap
      ? undefined
      : forwardsToLane(ends, relay, lane).find(({ listen }) => listen === undefined);
  return { relay, entrance, forward: relay.forwards.find(({ listen }) => listen === relay.listen) ?? asHttp() };
}

/** A relay that merely shares the address, as an ingress controller shares a node's, must show that it is ours. */
function isConcerned(ends: LinkEnds, { relay, entrance, forward }: Found): boolean {
  const sharesAddress = entrance?.front ? entrance.isShut && entrance.exposure : entrance?.host?.spec.hostNetwork;
  return !sharesAddress || forward !== undefined || servesGateway(ends, relay);
}

/** `local` is the Service that the address names in the cluster from which it is dialled. */
export function findRelay(
  ends: LinkEnds,
  from: ClusterView,
  dial: Dial,
  local: Service | undefined,
): Found | undefined {
  const entrances = local
    ? [entranceOf(from, local, dial)]
    : unique([from, ends.target].filter(present)).flatMap((cluster) => entrancesAt(cluster, dial, cluster === from));
  const behind = entrances.flatMap((entrance) =>
    FLAVOURS.flatMap((flavour) => flavour.behind?.(ends, entrance, dial) ?? []).map((relay) =>
      withForward(ends, dial, relay, entrance),
    ),
  );
  const addressed = FLAVOURS.flatMap(({ at }) => at?.(ends, dial) ?? []).map((relay) => withForward(ends, dial, relay));
  const candidates = [
    ...addressed.filter(({ relay }) => relay.ownsAddress),
    ...behind.filter((found) => isConcerned(ends, found)),
  ];
  // A tunnel's server that was found in a cluster is not also outside.
  const all = candidates.length > 0 || local ? candidates : addressed;
  const rank = ({ relay, forward }: Found): number => (relay.isGuessed ? 3 : 0) + (forward ? 0 : relay.gap ? 1 : 2);
  return all.toSorted((a, b) => rank(a) - rank(b))[0];
}
