// What the tunnel rules share: a Link's ways through tunnels and relays, and their settings as evidence.
import { groupBy, type NonEmpty } from "../../collections";
import { editLink } from "../../fixes/link";
import type { Edit } from "../../fixes/steps";
import type { GatewayLane } from "../../linkerd/gateway";
import { deploymentOf, type Workload } from "../../linkerd/workloads";
import { refOf } from "../../model/objects";
import type { Evidence, HopId, Lane } from "../../model/report";
import type { Correction, RelayEnd, RelayLeg, Setting } from "../../trace/relays/relay";
import type { LinkPath, Route } from "../../trace/types";
import { evidence, PORT_WORDS, subjectOf } from "./evidence";
import { notRunning } from "./not-running";
import { gatewayRoutes, onRoute } from "./places";
import type { Fault } from "./rule";
import { asCode } from "../../text";
import { capitalized } from "../../cluster/wording";

/** One of the gateway's ports on its way through one relay. */
export interface Passage extends RelayLeg {
  route: Route;
  lane: GatewayLane;
}

export function passagesOf(path: LinkPath): Passage[] {
  return gatewayRoutes(path).flatMap((route) => {
    const { lane, relays } = route;
    return lane === "api" ? [] : relays.map((leg) => ({ ...leg, route, lane }));
  });
}

function subjectOfEnd({ cluster, object, title = "" }: RelayEnd): string {
  return cluster && object ? subjectOf(cluster, object) : title;
}

/** Names the end that dials the upstream. */
export function relayName({ relay, last }: RelayLeg): string {
  const what = relay.control ? "tunnel client" : `${relay.product} relay`;
  return last.object ? `the ${what} ${asCode(refOf(last.object).name)}` : `the ${what}`;
}

/** Faults in one relay make one finding, whichever lanes they affect. */
export function byRelay<Item extends RelayLeg>(items: Item[]): [subject: string, items: NonEmpty<Item>][] {
  return [...groupBy(items, ({ last }) => subjectOfEnd(last))];
}

/** A fault in a client that was only guessed to be this server's may be in another tunnel altogether. */
export function effectIn(legs: RelayLeg[]): "breaks" | "suspect" {
  return legs.some(({ relay }) => relay.isGuessed) ? "suspect" : "breaks";
}

export function settingEvidence(
  { cluster, object, readIn = object, field, observed }: Setting,
  { expected }: Pick<Correction, "expected">,
): Evidence {
  return evidence(cluster, readIn, field, observed, expected);
}

export function dialInstead(path: LinkPath, lane: Lane, port: number): Edit {
  return editLink(
    path,
    `Set the Link's ${PORT_WORDS[lane]} to ${port}.`,
    lane === "traffic" ? { gatewayPort: port } : { probePort: port },
  );
}

/** The fault of a workload on the way that has no ready pod. */
export function carrierIsDown(path: LinkPath, route: Route, into: HopId, what: string, host: Workload): Fault {
  const { cluster, workload, pods } = host;
  return {
    subject: subjectOf(cluster, workload),
    effect: "breaks",
    places: [onRoute(path, route, into)],
    summary: `${capitalized(what)} ${asCode(workload.name)} in ${asCode(cluster.name)} has no ready pod.`,
    explanation: `Every port that goes through ${asCode(workload.name)} is down.`,
    ...notRunning(cluster, pods, deploymentOf(host), workload),
  };
}

/** Whether the port is certainly not carried: its Service lacks it, or nothing forwards it. */
export function lacksPort({ relay, entrance, forward }: RelayLeg): boolean {
  return entrance?.isShut ?? (!forward && relay.listen !== undefined && relay.gap === undefined);
}
