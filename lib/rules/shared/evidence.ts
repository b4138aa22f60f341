// How a fault names what it is about, and what it saw there.
import type { ClusterView } from "../../cluster/view";
import { PROXY_CONTAINER } from "../../model/linkerd-keys";
import { refOf, type Pod, type Subject } from "../../model/objects";
import type { Evidence } from "../../model/report";
import { type Backends } from "../../cluster/endpoints";

/** `field` is a path that the inspector can mark in the object's YAML. With no `observed`, the field is not set. */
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

/** What is observed of a field that is not set, with what follows from that. */
export function absent(remark: string): string {
  return `absent (${remark})`;
}

/** What a probe, a proxy or a log showed. It is no field of the object. */
export function measuredEvidence(...parts: Parameters<typeof evidence>): Evidence {
  return { ...evidence(...parts), isProbe: true };
}

const SLICE_FIELDS: Partial<Record<string, string>> = {
  "subsets[].addresses": "endpoints[].addresses",
  "subsets[].notReadyAddresses": "endpoints[].conditions.ready",
  "subsets[].addresses[].hostname": "endpoints[].hostname",
  "subsets[].ports[].port": "ports[].port",
};

/** A field of a Service's Endpoints, or the same field of its EndpointSlice if that was read instead. */
export function endpointsEvidence(
  cluster: ClusterView,
  { object, slice }: Backends,
  field: string,
  observed: string | undefined,
  expected: string,
): Evidence {
  if (slice) return evidence(cluster, slice, SLICE_FIELDS[field] ?? field, observed, expected);
  // With neither, the backends were worked out from the Service's pods.
  return evidence(
    cluster,
    { ...object, kind: "Endpoints" },
    field,
    object.kind === "Endpoints" ? observed : undefined,
    expected,
  );
}

export function noProxyEvidence(cluster: ClusterView, pod: Pod): Evidence {
  const names = pod.spec.containers.map(({ name }) => name).join(",");
  return evidence(cluster, pod, "spec.containers[].name", names, `also ${PROXY_CONTAINER}`);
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
