import { rollsPods, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { isHiddenFromInjector } from "../linkerd/injector";
import { controlPlaneNamespace } from "../linkerd/mesh";
import { INJECT } from "../model/linkerd-keys";
import type { Pod } from "../model/objects";
import type { Fix, Step } from "../model/report";
import { reinject } from "./callers";
import { ownerNotes } from "./ownership";
import { annotatePods, declaredAnnotations } from "./pod-annotation";
import { canRestart, describe, fix, inquiry, kubectlOn, step } from "./steps";

/** Widening the webhook would make such a namespace's pods wait for the injector, which may itself need them. */
function injectByHand(cluster: ClusterView, pod: Pod, title: string, disturbs: string): Fix {
  const workload = workloadOf(pod);
  const why = `The injector's webhook leaves out the namespace ${workload.namespace}, so an annotation there does nothing.`;
  const lasting = `move ${workload.name} to another namespace, or take ${workload.namespace} into the chart value proxyInjector.namespaceSelector`;
  if (!rollsPods(workload)) return inquiry(title, [describe(cluster, `${why} Either ${lasting}.`, workload)]);
  const through = (text: string, ...command: string[]): Step =>
    step(cluster, text, [
      kubectlOn(workload, ["get"], "-o", "yaml"),
      " | ",
      ["linkerd", "-L", controlPlaneNamespace(cluster), ...command, "-"],
      " | ",
      ["kubectl", "replace", "-f", "-"],
    ]);
  const isDisabled = declaredAnnotations(cluster, pod)?.[INJECT] === "disabled";
  return fix(title, disturbs, [
    isDisabled ? annotatePods(cluster, pod, [INJECT, "enabled"], { title, disturbs }) : {},
    {
      steps: [through(`${why} Write the proxy into the pod template.`, "inject", "--manual")],
      undo: [through("Take the proxy out again.", "uninject")],
      notes: [
        `Run this again after each upgrade of Linkerd or of ${workload.name}. To end that, ${lasting}.`,
        ...ownerNotes(cluster, workload, "add the proxy with linkerd inject --manual"),
      ],
    },
  ]);
}

/** Gives a proxy to a workload whose pod lacks one. */
export function inject(cluster: ClusterView, pod: Pod, disturbs: string): Fix {
  const workload = workloadOf(pod);
  const title = `Have ${workload.name} injected`;
  if (pod.spec.hostNetwork) {
    const advice =
      "Linkerd never injects a pod on the host's network. Turn hostNetwork off, and annotate it for injection.";
    return inquiry(title, [describe(cluster, advice, workload)]);
  }
  if (isHiddenFromInjector(cluster, workload.namespace)) return injectByHand(cluster, pod, title, disturbs);
  const asked =
    declaredAnnotations(cluster, pod)?.[INJECT] ??
    cluster.get("Namespace", "", workload.namespace)?.metadata.annotations?.[INJECT];
  if (!canRestart(workload) || (asked !== "enabled" && asked !== "ingress"))
    return annotatePods(cluster, pod, [INJECT, "enabled"], { title, disturbs });
  return fix(title, disturbs, [
    reinject(cluster, [pod], "so that it is injected"),
    { notes: ["If the new pod has no proxy either, linkerd check shows what is wrong with the injector."] },
  ]);
}
