import type { Backends } from "../cluster/endpoints";
import type { ClusterView } from "../cluster/view";
import type { Gateway } from "../linkerd/gateway";
import type { Controller } from "../linkerd/link";
import type { ExportName, MirrorMode } from "../linkerd/mirror";
import type { Pod, Service } from "../model/objects";
import type { Hop, Lane } from "../model/report";
import type { Caller } from "./callers";
import type { Address, Arrival, DeadEntry, Dial, LinkEnds } from "./dial/dial";
import type { RelayLeg } from "./relays/relay";

/** The way from one dialled address to the far end of a lane, with what each rule needs to know of it. */
export interface Route extends Dial {
  hops: Hop[];
  /** Nothing that was read explains the address. */
  isExternal?: boolean;
  /** The Service in the calling cluster whose ClusterIP is dialled. */
  clusterIpOf?: Service;
  arrival?: Arrival;
  /** The tunnels and other relays that it passes, in order. */
  relays: RelayLeg[];
  /** The gateway that the route is known to reach. */
  gateway?: Gateway;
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
  /** The meshed pods that call it: the named caller's, or else those in its namespace and those seen calling it. */
  callers: Pod[];
  /** Every pod of the caller that was asked about, meshed or not. */
  namedCaller: Pod[];
  /** That caller by name, which is known even where its pods are not read. */
  askedCaller: Caller | undefined;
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
