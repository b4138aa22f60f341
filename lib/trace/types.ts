import type { Backends } from "../cluster/endpoints";
import type { ClusterView } from "../cluster/view";
import type { Gateway } from "../linkerd/gateway";
import type { Controller } from "../linkerd/link";
import type { ExportName, MirrorMode } from "../linkerd/mirror";
import type { Link, Node, Pod, Service, ServicePort, Tunnel } from "../model/objects";
import type { Hop, Lane } from "../model/report";
import type { Forward } from "./flavours/inlets/config";
import type { TunnelClient, TunnelServer } from "./flavours/inlets/ends";
import type { ControlChannel } from "./flavours/inlets/pairing";
import type { RelayLeg } from "./relays/relay";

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

/** The Service in front of a tunnel server. */
export interface TunnelFront {
  cluster: ClusterView;
  service: Service;
  /** Undefined when the Service lacks the dialled port, or is headless. */
  port: ServicePort | undefined;
}

export interface TunnelLeg {
  front?: TunnelFront;
  /** Undefined when the server runs outside the clusters read. */
  server?: TunnelServer;
  /** The inlets operator's Tunnel, whose VM is the server. */
  vm?: Tunnel;
  /** The port on the server. */
  listenPort: number | undefined;
  client?: TunnelClient;
  channel?: ControlChannel;
  /** By `address` the client's URL leads to the server; by `ports` it is merely the one client that fits. */
  pairedBy?: "address" | "ports";
  forward?: Forward;
  /** The Service that the forward's upstream names. */
  upstream?: Service;
}

/** The way from one dialled address to the far end of a lane, with what each rule needs to know of it. */
export interface Route extends Dial {
  hops: Hop[];
  /** The Service in the calling cluster whose ClusterIP is dialled. */
  clusterIpOf?: Service;
  arrival?: Arrival;
  tunnel?: TunnelLeg;
  /** The relays other than inlets that it passes, in order. */
  relays?: RelayLeg[];
  /** The gateway that the route is known to reach. */
  gateway?: Gateway;
}

/** An entry of the Link's address list that the controller cannot resolve. */
export interface DeadEntry {
  entry: string;
  reason: string;
}

export interface LinkPath extends LinkEnds {
  id: string;
  targetNote: string;
  controller: Controller;
  /** The target's gateway, whether or not a route reaches it. */
  gateway: Gateway | undefined;
  addresses: Address[];
  deadEntries: DeadEntry[];
  routes: Record<Lane, Route[]>;
  /** From the Link's status, by the export's NAMESPACE/NAME. */
  conditions: Map<string, { status: string; reason?: string } | undefined>;
  mirrors: MirrorPath[];
  exports: Export[];
}

/** A Service in the target that a Link selects. A member of a federated Service can be exported on its own as well. */
export interface Export {
  service: Service;
  mode: Exclude<MirrorMode, "headless">;
  mirrorName: string;
  /** For a member, its own path under the federated Service. */
  mirror: MirrorPath | undefined;
}

/** The objects at a mirror's two ends. It refers to no cluster and no Link, and so can outlast its snapshot. */
export interface MirrorEnds {
  service: Service;
  mode: MirrorMode;
  /** Of the cluster that it leads to, as the mirror spells it. */
  clusterName: string | undefined;
  exportName: ExportName;
  endpoints: Backends | undefined;
  /** How the Endpoints differ from what the controller should have written from the Link. */
  drift: Drift[];
  exported: Service | undefined;
  backends: Backends | undefined;
  /** The live pods that the export selects. */
  exportedPods: Pod[];
  members: MirrorEnds[];
}

export interface MirrorPath extends Omit<MirrorEnds, "clusterName" | "members"> {
  source: ClusterView;
  link: LinkPath | undefined;
  /** The meshed pods that call it: the named caller's, or else those in its namespace. */
  callers: Pod[];
  /** Every pod of the caller that was asked about, meshed or not. */
  namedCaller: Pod[];
  /** A federated Service's members, each traced as a remote-discovery mirror of its own. */
  members: MirrorPath[];
  /** For such a member: the federated Service, and the member's cluster as that names it. */
  memberOf?: { federated: MirrorPath; cluster: string | undefined };
  ends: MirrorEnds;
  /** Those of all mirrors in its cluster, by namespace. */
  endsInCluster: MirrorEnds[][];
}

export interface Drift {
  of: "addresses" | "port" | "identity";
  field: string;
  observed: string;
  expected: string;
}

export interface ClusterPaths {
  cluster: ClusterView;
  links: LinkPath[];
  mirrors: MirrorPath[];
  /** Every cluster that was read, this one included. */
  fleet: ClusterPaths[];
}
