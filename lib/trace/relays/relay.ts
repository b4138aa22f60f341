// What every flavour of relay is read into.
import type { Exposure } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import type { Gateway } from "../../linkerd/gateway";
import type { Service, Subject } from "../../model/objects";
import type { HostPort } from "../../net/ports";
import type { HopKind } from "../../model/report";
import type { Dial, LinkEnds, TunnelFront } from "../types";
import type { Workload } from "../../linkerd/workloads";

/** Where a value stands, and what it says. */
export interface Setting {
  cluster: ClusterView;
  object: Subject;
  field: string;
  observed: string | undefined;
}

/** One value to change, at a JSON pointer. Without `from` it is added, and without `to` removed. */
export interface Amendment {
  path: string;
  from?: unknown;
  to?: unknown;
}

/** What a setting should be instead. */
export interface Correction {
  expected: string;
  /** A clause that says what to do. */
  wording: string;
  /** Undefined when it must be done by hand, as in a file that also holds a token. */
  amendments?: Amendment[];
}

export interface Destination extends HostPort {
  /** The gateway's Service, for a relay that names its backends by reference. */
  service: Service;
}

/** Something that a relay does to the stream, and that mTLS does not survive. */
export interface Obstacle {
  /** Follows the relay's name in a sentence: "ends TLS". */
  deed: string;
  setting: Setting;
  correction: Correction;
  /** Something that was not read may make it harmless. */
  isDoubtful?: boolean;
}

export interface Upstream {
  host: string;
  port: number | string;
  /** The relay is given a Service, and may dial its pods. */
  isReference?: boolean;
}

/** What a relay does with one port. */
export interface RelayForward {
  /** Undefined for an HTTP route, which is served on whichever HTTP port the server has. */
  listen: number | undefined;
  /** Where it leads, or why that is not known. */
  to: Upstream | string;
  setting: Setting;
  redirect: (to: Destination) => Correction;
  obstacle?: Obstacle;
  /** Only TLS with the gateway's identity as its server name gets through, so a plain GET does not. */
  needsSni?: boolean;
  /** The far end of a tunnel, where several share one server. */
  exit?: RelayEnd;
}

/** One end of a relay. It has no cluster when it runs outside those that were read. */
export interface RelayEnd {
  cluster?: ClusterView;
  object?: Subject;
  title?: string;
  host?: Workload;
  /** It forwards packets and opens no connections, so a sidecar has none to take. */
  isRouter?: boolean;
}

export interface Routes {
  /** The preferred first. */
  forwards: RelayForward[];
  /** Why there may be more. Without one, a port that is not listed is closed. */
  gap?: string;
  /** Where a further port would be listed, and how. */
  opening?: { setting: Setting; open: (listen: number, to: Destination) => Correction };
}

export interface Relay extends Routes {
  product: string;
  /** It takes the callers' connections. */
  entry: RelayEnd;
  /** The far end of a tunnel, which dials the upstream. */
  exit?: RelayEnd;
  /** The port on the entry. */
  listen: number | undefined;
  /** Its two ends are paired only because nothing else fits. */
  isGuessed?: boolean;
  /** The address is the relay's, although the gateway's Service may publish it. */
  ownsAddress?: boolean;
}

/** What a connection meets in a cluster. */
export interface Entrance {
  cluster: ClusterView;
  front?: TunnelFront;
  exposure?: Exposure;
  /** The front has no such port, so the connection goes no further. */
  isShut?: boolean;
  host: Workload | undefined;
  podPort: number | undefined;
}

export interface Flavour {
  /** The relay that runs behind an entrance. */
  behind?: (ends: LinkEnds, entrance: Entrance, dial: Dial) => Relay | undefined;
  /** A relay that is known by the dialled address. */
  at?: (ends: LinkEnds, dial: Dial) => Relay | undefined;
}

/** One port's way through one relay. */
export interface RelayLeg {
  relay: Relay;
  dial: Dial;
  entrance?: Entrance;
  forward?: RelayForward;
  /** The end that dials the upstream. */
  last: RelayEnd;
  /** The hops that stand for its parts, and the one that follows it. */
  kinds: { front: HopKind; entry: HopKind; last: HopKind; next: HopKind };
  /** The gateway, and the port dialled there, when this relay sends straight to it. */
  landing?: { gateway: Gateway; port: number | undefined };
  /** Where it should lead, when it certainly leads elsewhere. */
  missed?: Destination;
}
