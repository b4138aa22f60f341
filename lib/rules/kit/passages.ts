// What the tunnel rules share for relays other than inlets: a Link's ways through them, and their settings as evidence.
import { groupBy, type NonEmpty } from "../../collections";
import type { Remedy } from "../../fixes/relay";
import type { GatewayLane } from "../../linkerd/gateway";
import { refOf } from "../../model/objects";
import type { Evidence } from "../../model/report";
import type { RelayEnd, RelayLeg } from "../../trace/relays/relay";
import type { LinkPath, Route } from "../../trace/types";
import { gatewayRoutes } from "./places";
import { evidence, subjectOf } from "./evidence";

export interface Passage extends RelayLeg {
  route: Route;
  lane: GatewayLane;
}

export function passagesOf(path: LinkPath): Passage[] {
  return gatewayRoutes(path).flatMap((route) => {
    const { lane, relays = [] } = route;
    return lane === "api" ? [] : relays.map((leg) => ({ ...leg, route, lane }));
  });
}

function subjectOfEnd({ cluster, object, title = "" }: RelayEnd): string {
  return cluster && object ? subjectOf(cluster, object) : title;
}

export function nameOf({ relay, last }: RelayLeg): string {
  return last.object ? `the ${relay.product} relay ${refOf(last.object).name}` : `the ${relay.product} relay`;
}

/** Faults in one relay make one finding, whichever lanes they lie on. */
export function byRelay<Item extends RelayLeg>(items: Item[]): [subject: string, items: NonEmpty<Item>][] {
  return [...groupBy(items, ({ last }) => subjectOfEnd(last))];
}

/** A fault in a client that was only guessed to be this server's may be in another tunnel altogether. */
export function effectOf(legs: RelayLeg[]): "breaks" | "suspect" {
  return legs.some(({ relay }) => relay.isGuessed) ? "suspect" : "breaks";
}

export function remedyEvidence([{ cluster, object, field, observed }, { expected }]: Remedy): Evidence {
  return evidence(cluster, object, field, observed, expected);
}
