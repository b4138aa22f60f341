// The linkerd-failover operator, which sets the weights of the TrafficSplits that are labelled for it.
import { isReady } from "../cluster/pods";
import { present } from "../collections";
import { workloadsRunning, type Workload } from "../linkerd/workloads";
import { FAILOVER_CONTROLLER } from "../model/linkerd-keys";
import type { Split } from "./splits";
import { adaptorPods, isAdaptorReady, profileCopyOf } from "./splits-in-effect";

export const failoverOperatorsOf = workloadsRunning(({ image }) => /(?:^|\/)(?:linkerd-)?failover[:@]/.test(image));

export function isForFailover({ object }: Split): boolean {
  return object.kind === "TrafficSplit" && object.metadata.labels?.[FAILOVER_CONTROLLER] !== undefined;
}

/** The value of the label by which an operator picks its splits. Undefined if it names none. */
export function watchedLabelOf({ spec }: Workload): string | undefined {
  return spec.containers
    .flatMap(({ args }) => args)
    .map((arg) => /^--selector=failover\.linkerd\.io\/controlled-by=([\w.-]+)$/.exec(arg)?.[1])
    .find(present);
}

/** Whether new weights would be set, and reach the proxies. Undefined where the pods that do so were not read. */
export function isFailoverRunning(split: Split): boolean | undefined {
  const { cluster, object } = split;
  const label = object.metadata.labels?.[FAILOVER_CONTROLLER];
  const operators = failoverOperatorsOf(cluster);
  const watches = (one: Workload): boolean => one.pods.some(isReady) && (watchedLabelOf(one) ?? label) === label;
  const ifAbsent = cluster.provesAbsenceAnywhere("Pod") ? false : undefined;
  if (!operators.some(watches)) return operators.length > 0 && cluster.hasRead("Pod") ? false : ifAbsent;
  if (!profileCopyOf(split) || isAdaptorReady(cluster)) return true;
  return adaptorPods(cluster).length > 0 ? false : ifAbsent;
}
