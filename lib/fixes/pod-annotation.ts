import { workloadOf } from "../cluster/pods";
import { selects } from "../cluster/selectors";
import type { ClusterView } from "../cluster/view";
import { refOf, type Pod } from "../model/objects";
import type { ObjectRef } from "../model/qualified-name";
import type { Fix } from "../model/report";
import { ownerNotes } from "./ownership";
import { canRestart, describe, fix, inquiry, mergePatch } from "./steps";
import { asCode } from "../text";

/** An Argo Rollout can take its template from a Deployment, which it keeps scaled to zero. */
function templateHolder(cluster: ClusterView, pod: Pod): ObjectRef {
  const workload = workloadOf(pod);
  if (workload.kind !== "Rollout") return workload;
  const referred = cluster
    .inNamespace("Deployment", workload.namespace)
    .find(({ spec }) => spec.replicas === 0 && selects(spec.template.metadata.labels, pod.metadata.labels));
  return referred ? refOf(referred) : workload;
}

/** A pod also has what it inherits from its namespace, so its Deployment's template is asked first. */
export function declaredAnnotations(cluster: ClusterView, pod: Pod): Record<string, string> | undefined {
  const { kind, namespace, name } = templateHolder(cluster, pod);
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
  const workload = templateHolder(cluster, pod);
  const change = `set the pod annotation ${asCode(key)} to ${asCode(value)}`;
  if (!canRestart(workload) && workload.kind !== "DeploymentConfig") {
    return inquiry(title, [
      describe(
        cluster,
        `In the manifest of this ${workload.kind}, ${change}. Then recreate the ${workload.kind}.`,
        workload,
      ),
    ]);
  }
  const annotations = declaredAnnotations(cluster, pod);
  const patchTo = (to: string | null): object => ({ spec: { template: { metadata: { annotations: { [key]: to } } } } });
  return fix(title, disturbs, [
    {
      steps: [
        mergePatch(
          cluster,
          `On ${asCode(workload.name)}, ${change}. The pods restart automatically.`,
          workload,
          patchTo(value),
        ),
      ],
      undo: [mergePatch(cluster, "Restore the annotation.", workload, patchTo(annotations?.[key] ?? null))],
      notes: [
        ...ownerNotes(cluster, workload, change),
        ...(workloadOf(pod).kind === "Rollout"
          ? ["This starts a new revision. If the Rollout pauses, promote the revision."]
          : []),
      ],
    },
  ]);
}
