import { rollsPods, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { INJECT } from "../model/linkerd-keys";
import type { Pod } from "../model/objects";
import type { Fix } from "../model/report";
import { reinject } from "./callers";
import { annotatePods, declaredAnnotations } from "./pod-annotation";
import { describe, fix, inquiry } from "./steps";

/** Gives a proxy to a workload whose pod lacks one. */
export function inject(cluster: ClusterView, pod: Pod, disturbs: string): Fix {
  const workload = workloadOf(pod);
  const title = `Have ${workload.name} injected`;
  if (pod.spec.hostNetwork) {
    const advice =
      "Linkerd never injects a pod on the host's network. Turn hostNetwork off, and annotate it for injection.";
    return inquiry(title, [describe(cluster, advice, workload)]);
  }
  const asked =
    declaredAnnotations(cluster, pod)?.[INJECT] ??
    cluster.get("Namespace", "", workload.namespace)?.metadata.annotations?.[INJECT];
  if (!rollsPods(workload) || (asked !== "enabled" && asked !== "ingress"))
    return annotatePods(cluster, pod, [INJECT, "enabled"], { title, disturbs });
  return fix(title, disturbs, [
    reinject(cluster, [pod], "so that it is injected"),
    { notes: ["If the new pod has no proxy either, linkerd check shows what is wrong with the injector."] },
  ]);
}
