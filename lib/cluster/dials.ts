// The Service names that pods are set up to call, by the Service that each would stand for.
import { groupBy, unique, uniqueBy } from "../collections";
import { memoize } from "../memo";
import type { Pod } from "../model/objects";
import type { DialledName } from "../model/pod-spec";
import { isLive } from "./pods";
import type { ClusterView } from "./view";

export interface Dialling extends DialledName {
  pod: Pod;
  /** The pod that is named under a headless Service, as in `db-0.db`. */
  hostname?: string;
}

/** Two labels are a Service and its namespace, or one pod of a Service nearby. */
function readings(host: string, home: string): { service: string; hostname?: string }[] {
  const labels = host.split(".");
  const [first, second, third] = labels.includes("svc") ? labels.slice(0, labels.indexOf("svc")) : labels;
  if (second === undefined) return [{ service: `${home}/${first ?? ""}` }];
  if (third !== undefined) return [{ service: `${third}/${second}`, hostname: first }];
  const inNamespace = { service: `${second}/${first ?? ""}` };
  return labels.length > 2 ? [inNamespace] : [inNamespace, { service: `${home}/${second}`, hostname: first }];
}

function diallingsBy(pod: Pod): (Dialling & { service: string })[] {
  return pod.spec.containers
    .flatMap(({ dials = [] }) => dials)
    .flatMap((dial) => readings(dial.host, pod.metadata.namespace).map((reading) => ({ ...dial, ...reading, pod })));
}

/** A workload's pods share their containers, so one speaks for all. */
const servicesDialledBy = memoize((pods: readonly Pod[]): string[] =>
  unique(
    uniqueBy(pods, ({ spec }) => spec.containers)
      .flatMap(diallingsBy)
      .map(({ service }) => service),
  ),
);

/** The pods of each namespace in which some pod names the Service. */
const namespacesDialling = memoize((cluster: ClusterView) =>
  groupBy(
    cluster.byNamespace("Pod").flatMap((pods) => servicesDialledBy(pods).map((service) => ({ service, pods }))),
    ({ service }) => service,
  ),
);

const byService = memoize((pods: readonly Pod[]) =>
  groupBy(pods.filter(isLive).flatMap(diallingsBy), ({ service }) => service),
);

/** Quick, and true too when only pods that are not live name it. */
export function isDialled(cluster: ClusterView, namespace: string, name: string): boolean {
  return namespacesDialling(cluster).has(`${namespace}/${name}`);
}

export function diallingsOf(cluster: ClusterView, namespace: string, name: string): Dialling[] {
  const found = namespacesDialling(cluster).get(`${namespace}/${name}`) ?? [];
  return found.flatMap(({ service, pods }) => byService(pods).get(service) ?? []);
}
