// Routes, TrafficSplits and ServiceProfiles that share a Service's calls out among backends, in one form for every kind.
import { groupBy, present } from "../collections";
import { memoize } from "../memo";
import { parseServiceName } from "../linkerd/dns";
import type { ClusterView } from "../cluster/view";
import { meshOf } from "../linkerd/mesh";
import { hasChange, SMI_MOVED_OUT } from "../linkerd/version";
import type { ObjectOf, Service } from "../model/objects";

const ROUTES = ["HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute"] as const;

type RouteObject = ObjectOf<(typeof ROUTES)[number]>;
type SplitObject = RouteObject | ObjectOf<"TrafficSplit" | "ServiceProfile">;

export interface SplitBackend {
  namespace: string;
  name: string;
  service: Service | undefined;
  /** Its part of the calls, from 0 to 1. */
  share: number;
  /** The weight as it is written, and the JSON pointer to the backend. */
  weight: number | string | undefined;
  pointer: string;
  /** The field that names the backend, and what it holds. */
  naming: [key: string, value: string];
}

/** One rule of a route, for one of its parent Services. */
export interface Split {
  cluster: ClusterView;
  object: SplitObject;
  /** The Service that callers dial. */
  apex: { namespace: string; name: string };
  /** Only those that get calls. */
  backends: SplitBackend[];
  /** Those with no weight. */
  standbys: SplitBackend[];
}

/** Old TrafficSplits have quantities such as `500m`. */
function amountOf(weight: SplitBackend["weight"], absent: number): number {
  if (typeof weight !== "string") return weight ?? absent;
  return (weight.endsWith("m") ? Number(weight.slice(0, -1)) / 1000 : Number(weight)) || 0;
}

function weighed(
  cluster: ClusterView,
  backends: Omit<SplitBackend, "service" | "share">[],
  absent: number,
): Pick<Split, "backends" | "standbys"> {
  const amount = ({ weight }: Pick<SplitBackend, "weight">): number => Math.max(0, amountOf(weight, absent));
  const total = backends.reduce((sum, backend) => sum + amount(backend), 0);
  const all = backends.map((backend) => ({
    ...backend,
    service: cluster.get("Service", backend.namespace, backend.name),
    share: total > 0 ? amount(backend) / total : 0,
  }));
  return { backends: all.filter(({ share }) => share > 0), standbys: all.filter(({ share }) => share === 0) };
}

function isService({ kind, group }: { kind?: string; group?: string }, usualKind: string): boolean {
  return (kind ?? usualKind) === "Service" && ["", "core"].includes(group ?? "");
}

function splitsOfRoute(cluster: ClusterView, object: RouteObject): Split[] {
  const home = object.metadata.namespace;
  const apexes = object.spec.parentRefs
    .filter((parent) => isService(parent, "Gateway"))
    .map(({ namespace = home, name }) => ({ namespace, name }));
  return object.spec.rules.flatMap(({ backendRefs }, rule) => {
    // A backend of another kind takes a share that cannot be followed.
    if (!backendRefs.every((backend) => isService(backend, "Service"))) return [];
    const listed = backendRefs.map(({ namespace = home, name, weight }, index) => ({
      namespace,
      name,
      weight,
      pointer: `/spec/rules/${rule}/backendRefs/${index}`,
      naming: ["name", name] satisfies [string, string],
    }));
    return apexes.map((apex) => ({ cluster, object, apex, ...weighed(cluster, listed, 1) }));
  });
}

/** A ServiceProfile has the full name of its Service, and so has each of its backends. */
function splitsOfProfile(cluster: ClusterView, object: ObjectOf<"ServiceProfile">): Split[] {
  const serviceIn = (authority: string): Split["apex"] | undefined => {
    const named = parseServiceName(cluster, authority.replace(/:\d+$/, ""), object.metadata.namespace);
    return named?.certain ? { namespace: named.namespace, name: named.name } : undefined;
  };
  const apex = serviceIn(object.metadata.name);
  const listed = object.spec.dstOverrides.map(({ authority, weight }, index) => {
    const service = serviceIn(authority);
    return (
      service && {
        ...service,
        weight,
        pointer: `/spec/dstOverrides/${index}`,
        naming: ["authority", authority] satisfies [string, string],
      }
    );
  });
  return apex && listed.length > 0 && listed.every(present)
    ? [{ cluster, object, apex, ...weighed(cluster, listed, 0) }]
    : [];
}

function splitOfSmi(cluster: ClusterView, object: ObjectOf<"TrafficSplit">): Split {
  const { namespace } = object.metadata;
  const listed = object.spec.backends.map(({ service, weight }, index) => ({
    namespace,
    name: service,
    weight,
    pointer: `/spec/backends/${index}`,
    naming: ["service", service] satisfies [string, string],
  }));
  const apex = { namespace, name: object.spec.service.split(".")[0] ?? "" };
  return { cluster, object, apex, ...weighed(cluster, listed, 0) };
}

function apexKey({ apex }: Split): string {
  return `${apex.namespace}/${apex.name}`;
}

/** From 2.12 a TrafficSplit acts only through the ServiceProfile that the SMI extension writes from it. */
export const splitsOf = memoize((cluster: ClusterView): Split[] => {
  const routes = ROUTES.flatMap((kind) => cluster.all(kind)).flatMap((route) => splitsOfRoute(cluster, route));
  const profiles = cluster.all("ServiceProfile").flatMap((profile) => splitsOfProfile(cluster, profile));
  const profiled = new Set(profiles.map(apexKey));
  const needsProfile =
    cluster.snapshot.source === "live" &&
    cluster.hasRead("ServiceProfile") &&
    hasChange(meshOf(cluster)?.version, SMI_MOVED_OUT);
  const smi = cluster
    .all("TrafficSplit")
    .map((object) => splitOfSmi(cluster, object))
    .filter((split) => !needsProfile || profiled.has(apexKey(split)));
  const owned = new Set(smi.map(apexKey));
  return [...routes, ...smi, ...profiles.filter((split) => !owned.has(apexKey(split)))];
});

const byApex = memoize((cluster: ClusterView) => groupBy(splitsOf(cluster), apexKey));

/** The splits that take the calls made to a Service. */
export function splitsOn(cluster: ClusterView, { metadata }: Service): Split[] {
  return byApex(cluster).get(`${metadata.namespace}/${metadata.name}`) ?? [];
}

const byBackend = memoize((cluster: ClusterView) =>
  groupBy(
    splitsOf(cluster).flatMap((split) => split.backends.map((backend) => ({ split, backend }))),
    ({ backend }) => backend.service,
  ),
);

/** The splits that send calls on to a Service. */
export function splitsInto(cluster: ClusterView, service: Service): { split: Split; backend: SplitBackend }[] {
  return byBackend(cluster).get(service) ?? [];
}
