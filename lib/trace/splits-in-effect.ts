// Which of the splits that are written down the callers' proxies follow.
import { isReady, podsRunning } from "../cluster/pods";
import { isHeadless, tcpPortNumbers } from "../cluster/services";
import { ClusterView } from "../cluster/view";
import { groupBy } from "../collections";
import { dnsNameOf } from "../linkerd/dns";
import { meshOf } from "../linkerd/mesh";
import { hasChange, HTTP_ROUTED_BY_POLICY, SMI_MOVED_OUT, TCP_ROUTED_BY_POLICY } from "../linkerd/version";
import { memoize } from "../memo";
import type { ObjectOf, Service } from "../model/objects";
import { apexKey, apexOf, isService, writtenSplits, type RouteObject, type Split, type SplitBackend } from "./splits";

export type Profile = ObjectOf<"ServiceProfile">;

/** Why proxies do not follow a split. */
export type Ignored =
  | { why: "too-old"; since: number }
  | { why: "headless" | "parent-port"; apex: Service }
  | { why: "not-accepted"; reason: string }
  | { why: "profile-wins" | "profile-differs"; profile: Profile }
  | { why: "no-profile"; profile: Profile | undefined };

const adaptorPods = podsRunning(({ name, image }) => name === "smi-adaptor" || image.includes("/smi-adaptor"));

export function isAdaptorReady(cluster: ClusterView): boolean {
  return adaptorPods(cluster).some(isReady);
}

export function profileOf({ cluster, apex }: Split): Profile | undefined {
  return cluster.get("ServiceProfile", apex.namespace, dnsNameOf(cluster, apex));
}

/** From 2.12 a TrafficSplit acts only through the ServiceProfile that the SMI extension writes from it. */
function needsProfile({ cluster, object }: Split): boolean {
  return object.kind === "TrafficSplit" && hasChange(meshOf(cluster)?.version, SMI_MOVED_OUT) !== false;
}

const profilesByApex = memoize((cluster: ClusterView) =>
  groupBy(
    writtenSplits(cluster).filter(({ object }) => object.kind === "ServiceProfile"),
    apexKey,
  ),
);

function sharesOf({ backends }: Split): string {
  return backends
    .map(({ namespace, name, share }) => `${namespace}/${name} ${share.toFixed(2)}`)
    .sort()
    .join();
}

function whySmiIsIgnored(split: Split): Ignored | undefined {
  const { cluster } = split;
  const isKnown = meshOf(cluster) && cluster.hasRead("ServiceProfile") && !cluster.isRendered;
  if (!needsProfile(split) || !isKnown) return undefined;
  const [written] = profilesByApex(cluster).get(apexKey(split)) ?? [];
  if (written?.object.kind !== "ServiceProfile") return { why: "no-profile", profile: profileOf(split) };
  // An adaptor that runs is about to copy the weights.
  const isBehind = sharesOf(written) !== sharesOf(split) && cluster.hasRead("Pod") && !isAdaptorReady(cluster);
  return isBehind ? { why: "profile-differs", profile: written.object } : undefined;
}

function whyRouteIsIgnored(split: Split, route: RouteObject): Ignored | undefined {
  const { cluster, parent } = split;
  const isHttp = route.kind === "HTTPRoute" || route.kind === "GRPCRoute";
  const support = isHttp ? HTTP_ROUTED_BY_POLICY : TCP_ROUTED_BY_POLICY;
  if (hasChange(meshOf(cluster)?.version, support) === false) return { why: "too-old", since: support.minor };
  const apex = apexOf(split);
  if (apex && isHeadless(apex)) return { why: "headless", apex };
  if (apex && parent?.port !== undefined && !tcpPortNumbers(apex).includes(parent.port))
    return { why: "parent-port", apex };
  const refusal = route.status?.parents
    .filter(({ parentRef }) => isService(parentRef, "Gateway") && parentRef.name === split.apex.name)
    .filter(({ parentRef }) => parentRef.port === parent?.port)
    .flatMap(({ conditions }) => conditions)
    .find(({ type, status }) => type === "Accepted" && status === "False");
  if (refusal) return { why: "not-accepted", reason: refusal.reason ?? "no reason" };
  const profile = profileOf(split);
  const hasTargets = profile?.spec.dstOverrides.some(({ weight }) => Number(weight ?? 0) !== 0);
  return profile && (hasTargets || (isHttp && !!profile.spec.routes?.length))
    ? { why: "profile-wins", profile }
    : undefined;
}

export const whyIgnored = memoize((split: Split): Ignored | undefined => {
  const { object } = split;
  if (object.kind === "ServiceProfile") return undefined;
  return object.kind === "TrafficSplit" ? whySmiIsIgnored(split) : whyRouteIsIgnored(split, object);
});

/** Null for a TrafficSplit that needs a ServiceProfile, where those were not read. */
export function isInEffect(split: Split): boolean | null {
  if (whyIgnored(split)) return false;
  return needsProfile(split) && !split.cluster.hasRead("ServiceProfile") ? null : true;
}

/** A ServiceProfile that only repeats a TrafficSplit is left out. */
const distinctSplits = memoize((cluster: ClusterView): Split[] => {
  const all = writtenSplits(cluster);
  const repeated = new Set(all.filter((one) => one.object.kind === "TrafficSplit" && !whyIgnored(one)).map(apexKey));
  return all.filter((split) => split.object.kind !== "ServiceProfile" || !repeated.has(apexKey(split)));
});

/** Those that are not known to be ignored. */
export const splitsOf = memoize((cluster: ClusterView) => distinctSplits(cluster).filter((one) => !whyIgnored(one)));

const byApex = memoize((cluster: ClusterView) => groupBy(splitsOf(cluster), apexKey));

/** The splits that take the calls made to a Service. */
export function splitsOn(cluster: ClusterView, { metadata }: Service): Split[] {
  return byApex(cluster).get(`${metadata.namespace}/${metadata.name}`) ?? [];
}

const byBackend = memoize((cluster: ClusterView) =>
  groupBy(
    distinctSplits(cluster).flatMap((split) => split.backends.map((backend) => ({ split, backend }))),
    ({ backend }) => backend.service,
  ),
);

/** The splits that give a Service a share, the ignored ones too. */
export function splitsInto(cluster: ClusterView, service: Service): { split: Split; backend: SplitBackend }[] {
  return byBackend(cluster).get(service) ?? [];
}
