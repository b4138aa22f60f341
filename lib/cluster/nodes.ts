import { present } from "../collections";
import { memoize } from "../memo";
import type { Node } from "../model/objects";
import { canonicalHost } from "../net/ip";
import type { ClusterView } from "./view";

const nodesByAddress = memoize(
  (cluster: ClusterView) =>
    new Map(
      cluster
        .all("Node")
        .flatMap((node) => node.status.addresses.map(({ address }) => [canonicalHost(address), node] as const)),
    ),
);

export function nodeWithAddress(cluster: ClusterView, address: string): Node | undefined {
  return nodesByAddress(cluster).get(address);
}

/** The node that has any of these names for one address. */
export function nodeAt(cluster: ClusterView, hosts: string[]): Node | undefined {
  return hosts.map((host) => nodeWithAddress(cluster, host)).find(present);
}

export function isNodeReady({ status }: Node): boolean {
  return status.conditions.every(({ type, status }) => type !== "Ready" || status === "True");
}

/** The address by which another cluster is most likely to reach a node. */
export function nodeAddress({ status }: Node): string | undefined {
  const ofType = (wanted: string): string | undefined => status.addresses.find(({ type }) => type === wanted)?.address;
  return ofType("ExternalIP") ?? ofType("InternalIP");
}
