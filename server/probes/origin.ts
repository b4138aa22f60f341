// Works out whether this process stands inside a calling cluster, which decides what its probes are worth.
import { hostname, networkInterfaces } from "node:os";
import { podIps } from "@/lib/cluster/pods";
import { isMeshed } from "@/lib/linkerd/proxy";
import type { Node, Pod } from "@/lib/model/objects";
import type { ProbeOrigin } from "@/lib/model/probe";
import type { ClusterSnapshot } from "@/lib/model/snapshot";
import { canonicalHost } from "@/lib/net/ip";

export interface Machine {
  hostname: string;
  addresses: string[];
}

export function thisMachine(): Machine {
  const addresses = Object.values(networkInterfaces()).flatMap((entries = []) =>
    entries.map(({ address }) => canonicalHost(address)),
  );
  return { hostname: hostname(), addresses };
}

/** Private ranges repeat everywhere, so a pod or node counts as this machine only if both name and address match. */
function selfIn(cluster: ClusterSnapshot, machine: Machine): Pod | Node | undefined {
  const [shortName = ""] = machine.hostname.split(".");
  const isHere = (addresses: string[]): boolean => addresses.some((address) => machine.addresses.includes(address));
  for (const object of cluster.objects) {
    const { name } = object.metadata;
    if (!name.startsWith(shortName) || name.split(".")[0] !== shortName) continue;
    if (object.kind === "Pod" && isHere(podIps(object))) return object;
    if (object.kind === "Node" && isHere(object.status.addresses.map(({ address }) => canonicalHost(address))))
      return object;
  }
  return undefined;
}

export function isOnPodNetwork(cluster: ClusterSnapshot, machine: Machine): boolean {
  return selfIn(cluster, machine) !== undefined;
}

export function originIn(cluster: ClusterSnapshot, machine: Machine, isDeclaredInside: boolean): ProbeOrigin {
  const self = selfIn(cluster, machine);
  // A sidecar accepts every connection itself, so from behind one a failure says nothing of where it lies.
  if (self?.kind === "Pod" && isMeshed(self)) return { inside: false, label: `the meshed pod ${self.metadata.name}` };
  if (self) return { inside: true, label: `the ${self.kind.toLowerCase()} ${self.metadata.name} in ${cluster.name}` };
  return isDeclaredInside
    ? { inside: true, label: `${cluster.name}'s network` }
    : { inside: false, label: `this machine, outside ${cluster.name}` };
}
