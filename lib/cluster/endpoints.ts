import { groupBy, memoize, present, unique, uniqueBy } from "../collections";
import { refOf, type Endpoints, type EndpointSlice, type ObjectRef, type Service } from "../model/objects";
import { canonicalHost } from "../net/ip";
import { isReady, podIps, selectedPods } from "./pods";
import type { ClusterView } from "./view";

export interface Backend {
  ip: string;
  hostname?: string;
  nodeName?: string;
}

/** What stands behind a Service, whichever kind of object told us. */
export interface Backends {
  object: ObjectRef;
  ready: Backend[];
  notReady: Backend[];
  ports: number[];
  annotations: Record<string, string> | undefined;
}

const slicesByService = memoize((cluster: ClusterView) =>
  groupBy(
    cluster.all("EndpointSlice"),
    ({ metadata }) => `${metadata.namespace}/${metadata.labels?.["kubernetes.io/service-name"] ?? ""}`,
  ),
);

function distinct(backends: Backend[]): Backend[] {
  const canonical = backends.filter(({ ip }) => ip !== "").map((one) => ({ ...one, ip: canonicalHost(one.ip) }));
  return uniqueBy(canonical, ({ ip }) => ip);
}

function portNumbers(holders: { ports: { port: number | undefined }[] }[]): number[] {
  return unique(holders.flatMap(({ ports }) => ports.map(({ port }) => port)).filter(present));
}

function fromEndpoints(endpoints: Endpoints): Backends {
  return {
    object: refOf(endpoints),
    ready: distinct(endpoints.subsets.flatMap((subset) => subset.addresses)),
    notReady: distinct(endpoints.subsets.flatMap((subset) => subset.notReadyAddresses)),
    ports: portNumbers(endpoints.subsets),
    annotations: endpoints.metadata.annotations,
  };
}

function fromSlices(slices: [EndpointSlice, ...EndpointSlice[]]): Backends {
  const withReadiness = (wanted: boolean): Backend[] =>
    distinct(
      slices
        .flatMap((slice) => slice.endpoints)
        .filter(({ conditions }) => (conditions.ready ?? true) === wanted)
        .flatMap(({ addresses, hostname, nodeName }) => addresses.map((ip) => ({ ip, hostname, nodeName }))),
    );
  return {
    object: refOf(slices[0]),
    ready: withReadiness(true),
    notReady: withReadiness(false),
    ports: portNumbers(slices),
    annotations: slices[0].metadata.annotations,
  };
}

/** A Service's Endpoints, or else its EndpointSlices. */
export function endpointsOf(cluster: ClusterView, service: Service): Backends | undefined {
  const { namespace, name } = service.metadata;
  const endpoints = cluster.get("Endpoints", namespace, name);
  if (endpoints) return fromEndpoints(endpoints);
  const slices = slicesByService(cluster).get(`${namespace}/${name}`);
  return slices && fromSlices(slices);
}

/** As `endpointsOf`, falling back on the pods that the Service selects. Undefined when nothing read can tell. */
export function backendsOf(cluster: ClusterView, service: Service): Backends | undefined {
  const endpoints = endpointsOf(cluster, service);
  if (endpoints || !service.spec.selector) return endpoints;
  const pods = selectedPods(cluster, service);
  if (pods.length === 0) return undefined;
  const withReadiness = (wanted: boolean): Backend[] =>
    pods
      .filter((pod) => isReady(pod) === wanted)
      .map((pod) => ({ ip: podIps(pod)[0] ?? "", nodeName: pod.spec.nodeName }));
  return {
    object: refOf(service),
    ready: withReadiness(true),
    notReady: withReadiness(false),
    ports: [],
    annotations: undefined,
  };
}
