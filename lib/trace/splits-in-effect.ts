// Which of the splits that are written down the callers' proxies follow.
import { isReady, podsRunning } from "../cluster/pods";
import { isHeadless, tcpPortNumbers } from "../cluster/services";
import { ClusterView } from "../cluster/view";
import { groupBy } from "../collections";
import { dnsNameOf } from "../linkerd/dns";
import { defaultOpaquePorts, meshOf } from "../linkerd/mesh";
import { hasChange, HTTP_ROUTED_BY_POLICY, SMI_MOVED_OUT, TCP_ROUTED_BY_POLICY } from "../linkerd/version";
import { memoize } from "../memo";
import { OPAQUE_PORTS } from "../model/linkerd-keys";
import type { ObjectOf, Service, ServicePort } from "../model/objects";
import { listHasPort } from "../net/ports";
import {
  apexKey,
  apexOf,
  calledPorts,
  isService,
  writtenSplits,
  type RouteObject,
  type Split,
  type SplitBackend,
} from "./splits";

export type Profile = ObjectOf<"ServiceProfile">;

/** Why proxies do not follow a split. */
export type Ignored =
  | { why: "too-old"; since: number }
  | { why: "headless" | "parent-port" | "opaque"; apex: Service }
  | { why: "no-service" }
  | { why: "older-route"; route: RouteObject }
  | { why: "not-accepted"; reason: string }
  | { why: "profile-wins" | "profile-differs"; profile: Profile }
  | { why: "no-profile"; profile: Profile | undefined };

export const adaptorPods = podsRunning(({ name, image }) => name === "smi-adaptor" || image.includes("/smi-adaptor"));

export function isAdaptorReady(cluster: ClusterView): boolean {
  return adaptorPods(cluster).some(isReady);
}

export function profileOf({ cluster, apex }: Split): Profile | undefined {
  return cluster.get("ServiceProfile", apex.namespace, dnsNameOf(cluster, apex));
}

/** Whether proxies follow it in place of the Service's routes. Its own routes count only for HTTP. */
export function overridesRoutes({ spec }: Profile, { isHttp }: { isHttp: boolean }): boolean {
  return spec.dstOverrides.some(({ weight }) => Number(weight ?? 0) !== 0) || (isHttp && !!spec.routes?.length);
}

/** From 2.12 a TrafficSplit acts only through the ServiceProfile that the SMI extension writes from it. */
function needsProfile({ cluster, object }: Split): boolean {
  return object.kind === "TrafficSplit" && hasChange(meshOf(cluster)?.version, SMI_MOVED_OUT) !== false;
}

const writtenByApex = memoize((cluster: ClusterView) => groupBy(writtenSplits(cluster), apexKey));

function splitsWithSameApex(split: Split): Split[] {
  return writtenByApex(split.cluster).get(apexKey(split)) ?? [];
}

/** The ServiceProfile that stands for a TrafficSplit. */
export function profileCopyOf(split: Split): Split | undefined {
  return needsProfile(split)
    ? splitsWithSameApex(split).find(({ object }) => object.kind === "ServiceProfile")
    : undefined;
}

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
  const written = profileCopyOf(split);
  if (written?.object.kind !== "ServiceProfile") return { why: "no-profile", profile: profileOf(split) };
  // An adaptor that runs is about to copy the weights.
  const isBehind = sharesOf(written) !== sharesOf(split) && cluster.hasRead("Pod") && !isAdaptorReady(cluster);
  return isBehind ? { why: "profile-differs", profile: written.object } : undefined;
}

/** An appProtocol outranks the annotation, which takes the place of the install's list. */
function isOpaque(cluster: ClusterView, { metadata }: Service, { port = 0, appProtocol }: ServicePort): boolean {
  if (appProtocol !== undefined) return appProtocol === "linkerd.io/opaque";
  return listHasPort(metadata.annotations?.[OPAQUE_PORTS] ?? defaultOpaquePorts(cluster), port);
}

/** Of routes that match a call equally well, the oldest takes it. Only those that match every call are compared. */
function olderRival(split: Split, { kind, metadata }: RouteObject): RouteObject | undefined {
  if (split.isConditional) return undefined;
  return splitsWithSameApex(split)
    .filter(({ parent, isConditional }) => !isConditional && parent && parent.port === split.parent?.port)
    .map(({ object }) => object as RouteObject)
    .find(
      (other) =>
        other.kind === kind &&
        other.metadata.namespace === metadata.namespace &&
        Date.parse(other.metadata.creationTimestamp ?? "") < Date.parse(metadata.creationTimestamp ?? ""),
    );
}

function whyRouteIsIgnored(split: Split, route: RouteObject): Ignored | undefined {
  const { cluster, parent } = split;
  const isHttp = route.kind === "HTTPRoute" || route.kind === "GRPCRoute";
  const support = isHttp ? HTTP_ROUTED_BY_POLICY : TCP_ROUTED_BY_POLICY;
  if (hasChange(meshOf(cluster)?.version, support) === false) return { why: "too-old", since: support.minor };
  const apex = apexOf(split);
  if (!apex && cluster.provesAbsence("Service", split.apex.namespace)) return { why: "no-service" };
  if (apex && isHeadless(apex)) return { why: "headless", apex };
  if (apex && parent?.port !== undefined && !tcpPortNumbers(apex).includes(parent.port))
    return { why: "parent-port", apex };
  const called = calledPorts(split);
  if (apex && isHttp && called.length > 0 && called.every((port) => isOpaque(cluster, apex, port)))
    return { why: "opaque", apex };
  const refusal = route.status?.parents
    .filter(({ parentRef }) => isService(parentRef, "Gateway") && parentRef.name === split.apex.name)
    .filter(({ parentRef }) => parentRef.port === parent?.port)
    .flatMap(({ conditions }) => conditions)
    .find(({ type, status }) => type === "Accepted" && status === "False");
  if (refusal) return { why: "not-accepted", reason: refusal.reason ?? "no reason" };
  const profile = profileOf(split);
  if (profile && overridesRoutes(profile, { isHttp })) return { why: "profile-wins", profile };
  const rival = olderRival(split, route);
  return rival && { why: "older-route", route: rival };
}

export const whyIgnored = memoize((split: Split): Ignored | undefined => {
  const { object } = split;
  if (object.kind === "ServiceProfile") return undefined;
  return object.kind === "TrafficSplit" ? whySmiIsIgnored(split) : whyRouteIsIgnored(split, object);
});

/** Null where that is not known, or depends on the caller. */
export function isInEffect(split: Split): boolean | null {
  if (whyIgnored(split)) return false;
  const [apex, copy] = [apexOf(split), profileCopyOf(split)];
  const isUnsure =
    (needsProfile(split) && !split.cluster.hasRead("ServiceProfile")) ||
    (copy && sharesOf(copy) !== sharesOf(split)) ||
    // Only a proxy that is given the Service's name, as a gateway is, follows a profile on these.
    (apex && isHeadless(apex)) ||
    (split.object.kind === "ServiceProfile" && split.object.metadata.namespace !== split.apex.namespace);
  return isUnsure ? null : true;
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
