// Routes, TrafficSplits and ServiceProfiles that share a Service's calls out among backends, in one form for every kind.
import { present } from "../collections";
import { memoize } from "../memo";
import { parseServiceName } from "../linkerd/dns";
import { tcpPorts } from "../cluster/services";
import type { ClusterView } from "../cluster/view";
import type { ObjectOf, Service, ServicePort } from "../model/objects";
import { parsePort } from "../net/ports";

export const ROUTES = ["HTTPRoute", "GRPCRoute", "TCPRoute", "TLSRoute"] as const;

export type RouteObject = ObjectOf<(typeof ROUTES)[number]>;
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
  /** Undefined where calls keep the port that they were made on. */
  port: number | undefined;
}

/** One rule of a route, for one of its parent Services. */
export interface Split {
  cluster: ClusterView;
  object: SplitObject;
  /** The Service that callers dial. */
  apex: { namespace: string; name: string };
  /** For a route: its parent, with that parent's place in `parentRefs`. */
  parent?: { index: number; port: number | undefined };
  /** It takes only the calls that match a host, path, method or header. */
  isConditional?: boolean;
  /** Only those that get calls. */
  backends: SplitBackend[];
  /** Those with no weight. */
  standbys: SplitBackend[];
}

type ListedBackend = Omit<SplitBackend, "service" | "share">;
type Weighed = Pick<Split, "backends" | "standbys">;

/** Old TrafficSplits have quantities such as `500m`. */
function amountOf(weight: SplitBackend["weight"], absent: number): number {
  if (typeof weight !== "string") return weight ?? absent;
  return (weight.endsWith("m") ? Number(weight.slice(0, -1)) / 1000 : Number(weight)) || 0;
}

function weighed(cluster: ClusterView, backends: ListedBackend[], absent: number): Weighed {
  const amount = ({ weight }: Pick<SplitBackend, "weight">): number => Math.max(0, amountOf(weight, absent));
  const total = backends.reduce((sum, backend) => sum + amount(backend), 0);
  const all = backends.map((backend) => ({
    ...backend,
    service: cluster.get("Service", backend.namespace, backend.name),
    share: total > 0 ? amount(backend) / total : 0,
  }));
  return { backends: all.filter(({ share }) => share > 0), standbys: all.filter(({ share }) => share === 0) };
}

/** A proxy does not look at the weight of a rule's only backend. */
function weighedInRule(cluster: ClusterView, listed: ListedBackend[]): Weighed {
  const { backends, standbys } = weighed(cluster, listed, 1);
  return listed.length === 1
    ? { backends: [...backends, ...standbys].map((backend) => ({ ...backend, share: 1 })), standbys: [] }
    : { backends, standbys };
}

export function isService({ kind, group }: { kind?: string; group?: string }, usualKind: string): boolean {
  return (kind ?? usualKind) === "Service" && ["", "core"].includes(group ?? "");
}

function isCatchAllRule({ matches = [] }: RouteObject["spec"]["rules"][number]): boolean {
  return (
    matches.length === 0 ||
    matches.some(
      ({ path: { type = "PathPrefix", value = "/" } = {}, method, headers, queryParams }) =>
        type === "PathPrefix" && value === "/" && !method && !headers?.length && !queryParams?.length,
    )
  );
}

function splitsOfRoute(cluster: ClusterView, object: RouteObject): Split[] {
  const home = object.metadata.namespace;
  const parents = object.spec.parentRefs.flatMap((parent, index) => {
    const { namespace = home, name, port } = parent;
    return isService(parent, "Gateway") ? [{ apex: { namespace, name }, parent: { index, port } }] : [];
  });
  return object.spec.rules.flatMap((written, rule) => {
    const { backendRefs } = written;
    const isConditional = object.spec.hostnames.length > 0 || !isCatchAllRule(written);
    // A backend of another kind takes a share that cannot be followed.
    if (!backendRefs.every((backend) => isService(backend, "Service"))) return [];
    const listed = backendRefs.map(({ namespace = home, name, weight, port }, index) => ({
      namespace,
      name,
      port,
      weight,
      pointer: `/spec/rules/${rule}/backendRefs/${index}`,
      naming: ["name", name] satisfies [string, string],
    }));
    return parents.map((parent) => ({ cluster, object, ...parent, isConditional, ...weighedInRule(cluster, listed) }));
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
        port: parsePort(authority.split(":")[1]),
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
    port: undefined,
    weight,
    pointer: `/spec/backends/${index}`,
    naming: ["service", service] satisfies [string, string],
  }));
  const apex = { namespace, name: object.spec.service.split(".")[0] ?? "" };
  return { cluster, object, apex, ...weighed(cluster, listed, 0) };
}

export function apexKey({ apex }: Split): string {
  return `${apex.namespace}/${apex.name}`;
}

export function apexOf({ cluster, apex }: Split): Service | undefined {
  return cluster.get("Service", apex.namespace, apex.name);
}

/** The Service ports on which callers make the calls that a split takes. */
export function calledPorts(split: Split): ServicePort[] {
  const apex = apexOf(split);
  return (apex ? tcpPorts(apex) : []).filter(({ port }) => port === (split.parent?.port ?? port));
}

/** Whether it takes all calls to its Service, on every port. */
export function takesAllCalls(split: Split): boolean {
  const apex = apexOf(split);
  return !split.isConditional && (!apex || calledPorts(split).length === tcpPorts(apex).length);
}

/** Every split that is written down, whether or not proxies follow it. */
export const writtenSplits = memoize((cluster: ClusterView): Split[] => [
  ...ROUTES.flatMap((kind) => cluster.all(kind)).flatMap((route) => splitsOfRoute(cluster, route)),
  ...cluster.all("TrafficSplit").map((object) => splitOfSmi(cluster, object)),
  ...cluster.all("ServiceProfile").flatMap((profile) => splitsOfProfile(cluster, profile)),
]);
