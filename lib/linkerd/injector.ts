// Which pods the proxy injector is asked about, and how it treats them.
import { matches } from "../cluster/selectors";
import { ClusterView } from "../cluster/view";
import { ADMISSION_WEBHOOKS, INJECT } from "../model/linkerd-keys";
import type { LabelSelector } from "../model/metadata";
import type { Pod } from "../model/objects";
import { meshOf } from "./mesh";
import { hasChange, INJECTOR_SKIPS_KUBE_SYSTEM } from "./version";

const NAMESPACE_NAME = "kubernetes.io/metadata.name";

/** The chart's own selector, for install values that were not read. */
function usualSelector(version: string | undefined): LabelSelector {
  const names = hasChange(version, INJECTOR_SKIPS_KUBE_SYSTEM) === false ? [] : ["kube-system", "cert-manager"];
  return {
    matchExpressions: [
      { key: ADMISSION_WEBHOOKS, operator: "NotIn", values: ["disabled"] },
      { key: NAMESPACE_NAME, operator: "NotIn", values: names },
    ],
  };
}

/** Whether the injector's webhook leaves a namespace out, so that no annotation there has any effect. */
export function isHiddenFromInjector(cluster: ClusterView, namespace: string): boolean {
  const [mesh, home] = [meshOf(cluster), cluster.get("Namespace", "", namespace)];
  // A selector of the user's own may ask for labels, which cannot be judged unread.
  const selector = (home && mesh?.injectedNamespaces) ?? usualSelector(mesh?.version);
  return !matches(selector, { ...home?.metadata.labels, [NAMESPACE_NAME]: namespace });
}

export function isInIngressMode(cluster: ClusterView, { metadata }: Pod): boolean {
  const inherited = cluster.get("Namespace", "", metadata.namespace)?.metadata.annotations?.[INJECT];
  return (metadata.annotations?.[INJECT] ?? inherited) === "ingress";
}
