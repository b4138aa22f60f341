import { workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import type { Pod } from "../model/objects";
import type { Fix } from "../report/schema";
import { ownerNotes } from "./ownership";
import { describe, fix, inquiry, mergePatch, rollsPods } from "./steps";

/** Sets an annotation in the template that made a pod, which replaces the workload's pods. */
export function annotatePods(
  cluster: ClusterView,
  pod: Pod,
  [key, value]: [key: string, value: string],
  { title, disturbs }: Pick<Fix, "title" | "disturbs">,
): Fix {
  const workload = workloadOf(pod);
  const change = `set the pod annotation ${key} to "${value}"`;
  if (!rollsPods(workload)) {
    return inquiry(title, [
      describe(cluster, `In the manifest of this ${workload.kind}, ${change}, and create it anew.`, workload),
    ]);
  }
  const template = cluster.get("Deployment", workload.namespace, workload.name)?.spec.template;
  // A pod also has what it inherits from its namespace, so the template is asked first.
  const { annotations } = (workload.kind === "Deployment" && template ? template : pod).metadata;
  const patchTo = (to: string | null): object => ({ spec: { template: { metadata: { annotations: { [key]: to } } } } });
  return fix(title, disturbs, [
    {
      steps: [
        mergePatch(
          cluster,
          `On ${workload.name}, ${change}. Its pods restart by themselves.`,
          workload,
          patchTo(value),
        ),
      ],
      undo: [mergePatch(cluster, "Put the annotation back.", workload, patchTo(annotations?.[key] ?? null))],
      notes: ownerNotes(cluster, workload, change),
    },
  ]);
}
