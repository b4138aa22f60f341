import { rollsPods, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import type { Pod } from "../model/objects";
import type { Fix } from "../model/report";
import { ownerNotes } from "./ownership";
import { describe, fix, inquiry, mergePatch } from "./steps";

/** A pod also has what it inherits from its namespace, so its Deployment's template is asked first. */
export function declaredAnnotations(cluster: ClusterView, pod: Pod): Record<string, string> | undefined {
  const { kind, namespace, name } = workloadOf(pod);
  const template = kind === "Deployment" ? cluster.get(kind, namespace, name)?.spec.template : undefined;
  return (template ?? pod).metadata.annotations;
}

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
  const annotations = declaredAnnotations(cluster, pod);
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
