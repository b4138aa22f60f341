// Reads --caller, and finds the clusters in which that workload runs.
import { unique } from "@/lib/collections";
import { isLive, workloadOf } from "@/lib/cluster/pods";
import { ClusterView } from "@/lib/cluster/view";
import { mirrorsOf } from "@/lib/linkerd/mirror";
import type { Snapshot } from "@/lib/model/snapshot";
import { listed } from "@/lib/text";
import { podsOfCaller, type Caller } from "@/lib/trace/callers";
import { InputError } from "../input-error";

export function parseCaller(text: string): Caller {
  const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (namespace === undefined || name === undefined)
    throw new InputError(`"${text}" is not a caller's name. Write it as NAMESPACE/WORKLOAD, such as test/frontend.`);
  return { namespace, name };
}

/** The names of the clusters that have both the caller and a mirror. Throws if mirrors were read and none has. */
export function clustersOfCaller({ clusters }: Snapshot, caller: Caller): string[] {
  const calling = clusters.map((cluster) => ClusterView.of(cluster)).filter((one) => mirrorsOf(one).length > 0);
  const homes = calling.filter((cluster) => podsOfCaller(cluster, caller).length > 0);
  if (homes.length > 0 || calling.length === 0) return homes.map(({ name }) => name);

  const { namespace, name } = caller;
  const unread = calling.filter((cluster) => !cluster.hasRead("Pod")).map((cluster) => cluster.name);
  if (unread.length > 0)
    throw new InputError(`--caller needs to read pods, but the pods of ${listed(unread)} were not read.`);
  const others = calling.flatMap((cluster) => cluster.inNamespace("Pod", namespace).filter(isLive).map(workloadOf));
  const hint =
    others.length > 0
      ? `Choose among ${listed(unique(others.map((one) => one.name)), 8)}.`
      : "That namespace has no pod.";
  throw new InputError(
    `The caller ${namespace}/${name} has no running pod in ${listed(calling.map((cluster) => cluster.name))}. ${hint}`,
  );
}
