import { workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { uniqueBy } from "../collections";
import { qualifiedName, subjectKey, type Pod } from "../model/objects";
import { listed } from "../text";
import { canRestart, restart, type Edit } from "./steps";

/** Restarts the workloads of some pods, so that they are injected anew. */
export function reinject(cluster: ClusterView, pods: Pod[], why: string): Edit {
  const workloads = uniqueBy(pods.map(workloadOf), subjectKey);
  const others = workloads
    .filter((workload) => !canRestart(workload))
    .map((one) => `${one.kind} ${qualifiedName(one)}`);
  return {
    steps: workloads
      .filter(canRestart)
      .map((workload) => restart(cluster, `Restart ${workload.name}, ${why}.`, workload)),
    undo: [],
    notes: others.length > 0 ? [`kubectl cannot restart ${listed(others)}: create their pods anew.`] : [],
  };
}
