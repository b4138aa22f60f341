import { isLive, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { unique, uniqueBy } from "../collections";
import { qualifiedName, subjectKey, type Pod } from "../model/objects";
import { asCode, listed, listedAsCode } from "../text";
import { canRestart, restart, type Edit } from "./steps";

/** Restarts the workloads of some pods, so that they are injected again. */
export function reinject(cluster: ClusterView, pods: Pod[], why: string): Edit {
  const workloads = uniqueBy(pods.map(workloadOf), subjectKey);
  const others = workloads
    .filter((workload) => !canRestart(workload))
    .map((one) => `${one.kind} ${asCode(qualifiedName(one))}`);
  return {
    steps: workloads
      .filter(canRestart)
      .map((workload) => restart(cluster, `Restart ${asCode(workload.name)} ${why}.`, workload)),
    undo: [],
    notes: others.length > 0 ? [`\`kubectl\` cannot restart ${listed(others)}. Recreate the pods yourself.`] : [],
  };
}

/** The impact of restarting the workloads of some pods: "Restarts the 3 pods of `frontend`." */
export function restartImpact(cluster: ClusterView, pods: Pod[]): string {
  const workloads = uniqueBy(pods.map(workloadOf), subjectKey);

  const keys = new Set(workloads.map(subjectKey));
  const { length } = unique(workloads.map(({ namespace }) => namespace))
    .flatMap((namespace) => cluster.inNamespace("Pod", namespace))
    .filter((pod) => isLive(pod) && keys.has(subjectKey(workloadOf(pod))));
  // Manifests hold templates, so the number of pods is not known.
  const count = cluster.isRendered || length === 0 ? "pods" : length === 1 ? "pod" : `${length} pods`;
  return `Restarts the ${count} of ${listedAsCode(unique(workloads.map(({ name }) => name)))}.`;
}
