import { isLive, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { groupBy, sortBy, unique } from "../collections";
import { namedCache } from "../memo";
import type { ObjectRef, Pod } from "../model/objects";
import type { Snapshot } from "../model/snapshot";

/** A workload, or a single pod. */
export type Caller = Pick<ObjectRef, "namespace" | "name">;

/** A CronJob names each Job after itself and the minute. */
function namesOf(pod: Pod): string[] {
  const { kind, name } = workloadOf(pod);
  return [name, pod.metadata.name, ...(kind === "Job" ? [name.replace(/-\d{8,}$/, "")] : [])];
}

const podsNamed = namedCache<Pod[]>(1000);

export function podsOfCaller(cluster: ClusterView, { namespace, name }: Caller): Pod[] {
  const pods = cluster.inNamespace("Pod", namespace);
  return podsNamed(pods, name, () => pods.filter((pod) => isLive(pod) && namesOf(pod).includes(name)));
}

/** By CLUSTER/NAMESPACE/NAME of a Service, the workloads from other namespaces that are seen calling it. */
export type SeenCallers = [service: string, callers: Caller[]][];

/** In a fixed order, so that it is the same from one reading to the next. */
export function seenCallersIn({ proxies }: Snapshot): SeenCallers {
  const calls = proxies.flatMap(({ cluster, namespace, workload, sent }) =>
    sent
      .filter(({ service }) => workload !== "" && !service.startsWith(`${namespace}/`))
      .map(({ service }) => ({ service: `${cluster}/${service}`, caller: `${namespace}/${workload}` })),
  );
  const byService = groupBy(calls, ({ service }) => service);
  return sortBy(byService, ([service]) => service).map(([service, own]) => [
    service,
    unique(own.map(({ caller }) => caller))
      .sort()
      .map((caller) => {
        const [namespace = "", name = ""] = caller.split("/");
        return { namespace, name };
      }),
  ]);
}
