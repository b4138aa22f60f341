// Which roots a cluster's running proxies trust. A proxy reads them once, when it starts.
import { isLive } from "../cluster/pods";
import { objectSearch, type ClusterView } from "../cluster/view";
import { concatenated, groupBy, unique } from "../collections";
import { memoize } from "../memo";
import { CONTROL_PLANE_COMPONENT } from "../model/linkerd-keys";
import type { Pod } from "../model/objects";
import { controlPlaneNamespace } from "./mesh";
import { isMeshed } from "./proxy";
import { rootsOfPod, sharesRoot, trustBundleOf, type Root } from "./roots";

export interface ProxyGroup {
  /** Undefined for pods that do not show their roots. */
  roots: Root[] | undefined;
  /** These take their roots from the ConfigMap, so only the time at which they started tells which they have. */
  isControlPlane: boolean;
  pods: Pod[];
}

/** NaN where it is not known, which makes every comparison false. */
export function createdAt({ metadata }: Pod): number {
  return Date.parse(metadata.creationTimestamp ?? "");
}

/** The pods that sign the proxies' certificates. Unlike `identityServiceOf`, it reads no Deployment. */
export function identityPodsOf(cluster: ClusterView): Pod[] {
  const pods = cluster.inNamespace("Pod", controlPlaneNamespace(cluster));
  return pods.filter((pod) => pod.metadata.labels?.[CONTROL_PLANE_COMPONENT] === "identity" && isLive(pod));
}

function keyOf({ roots, isControlPlane }: Omit<ProxyGroup, "pods">): string {
  return roots ? String(unique(roots.map(({ publicKey }) => publicKey)).sort()) : String(isControlPlane);
}

/** It is being deleted, and its proxy makes and takes calls until the grace period ends. */
export function isStopping({ metadata, status }: Pod): boolean {
  return !!metadata.deletionTimestamp && status.phase === "Running";
}

const groupsByNamespace = objectSearch("Pod", (all): ProxyGroup[] => {
  const meshed = all.filter((pod) => (isLive(pod) || isStopping(pod)) && isMeshed(pod));
  const byRoots = groupBy(meshed, (pod) => rootsOfPod(pod) ?? !!pod.metadata.labels?.[CONTROL_PLANE_COMPONENT]);
  return [...byRoots].map(([key, pods]) => ({
    roots: typeof key === "boolean" ? undefined : key,
    isControlPlane: key === true,
    pods,
  }));
});

const joined = memoize((groups: readonly ProxyGroup[]): ProxyGroup[] =>
  [...groupBy(groups, keyOf).values()].map((alike) => ({
    ...alike[0],
    pods: concatenated(alike.map(({ pods }) => pods)),
  })),
);

export function proxyGroupsOf(cluster: ClusterView): ProxyGroup[] {
  return joined(groupsByNamespace(cluster));
}

const firstCreation = memoize(({ pods }: ProxyGroup) =>
  pods.map(createdAt).reduce((first, time) => (time < first ? time : first), Infinity),
);

/** When the trust bundle was last written. NaN where that was not read. */
export function bundleChangedAt(cluster: ClusterView): number {
  const holder = trustBundleOf(cluster)?.holder;
  return Date.parse((holder?.kind === "ConfigMap" && holder.changedAt) || "");
}

/** Whether a pod of the control plane is known to have started while the trust bundle had this root. */
export function startedWith(cluster: ClusterView, pod: Pod, root: Root): boolean {
  if (!sharesRoot([root], trustBundleOf(cluster)?.roots ?? [])) return false;
  // A pod that was injected with the root shows that the bundle had it by then.
  const injected = proxyGroupsOf(cluster).filter(({ roots = [] }) => sharesRoot([root], roots));
  return [bundleChangedAt(cluster), ...injected.map(firstCreation)].some((time) => createdAt(pod) >= time);
}
