// One address and port that a Link's callers dial.
import type { ClusterView } from "../../cluster/view";
import type { Gateway } from "../../linkerd/gateway";
import type { Link, Node, Service } from "../../model/objects";
import type { Lane } from "../../model/report";

/** A Link with the clusters at its two ends. */
export interface LinkEnds {
  clusters: ClusterView[];
  source: ClusterView;
  link: Link;
  target: ClusterView | undefined;
}

/** One place that callers dial: an entry of the Link's address list, and one IP that it stands for. */
export interface Address {
  /** Several outside host names share one, with commas between. */
  entry: string;
  ip: string | undefined;
}

export interface Dial extends Address {
  lane: Lane;
  port: number;
}

/** The dialled address is one on which the gateway's Service is published. */
export interface Arrival {
  kind: "loadbalancer" | "nodeport" | "direct";
  gateway: Gateway;
  node?: Node;
  /** The port that this lane has on that address. */
  expectedPort: number | undefined;
  /** Another Service that holds the dialled port there, and may be a relay. */
  heldBy?: Service;
}

/** An entry of the Link's address list that the controller cannot resolve. */
export interface DeadEntry {
  entry: string;
  reason: string;
}
