// How a fault names what it is about, and what it saw there.
import type { ClusterView } from "../../cluster/view";
import { PROXY_CONTAINER } from "../../model/linkerd-keys";
import { refOf, type Pod, type Subject } from "../../model/objects";
import type { Evidence } from "../../model/report";

export function evidence(
  cluster: ClusterView,
  subject: Subject,
  field: string,
  observed: string | number | undefined,
  expected: string | number,
): Evidence {
  const object = refOf(subject);
  return {
    cluster: cluster.name,
    ...object,
    field,
    observed: String(observed ?? "") || "absent",
    expected: String(expected),
    isProbe: false,
  };
}

export function noProxyEvidence(cluster: ClusterView, pod: Pod): Evidence {
  const names = pod.spec.containers.map(({ name }) => name).join(",");
  return evidence(cluster, pod, "spec.containers", names, `also ${PROXY_CONTAINER}`);
}

export function annotationField(key: string): string {
  return `metadata.annotations["${key}"]`;
}

export function labelField(key: string): string {
  return `metadata.labels["${key}"]`;
}

export function subjectOf(cluster: ClusterView, subject: Subject): string {
  const { namespace, name } = refOf(subject);
  return [cluster.name, namespace, name].filter((part) => part !== "").join("/");
}

export const PORT_WORDS = { traffic: "data port", probe: "probe port", api: "API port" } as const;
