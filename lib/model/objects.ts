// The fields of each kind that rules and screens read. Whatever is not named here never enters a snapshot.
import { keptAnnotations } from "./annotations";
import { withChangeTime } from "./changed-at";
import {
  constant,
  Field,
  flag,
  integer,
  list,
  numberOrName,
  optionalList,
  optionalSection,
  requiredText,
  section,
  text,
  textMap,
  type Output,
} from "./fields";
import { NOT_BALANCED_LABEL } from "./foreign-keys";
import { GATEWAY_API_FIELDS } from "./gateway-api-objects";
import { link } from "./link";
import { CONFIG_MAP, CREATED_BY, ROOTS_CONFIG_MAP } from "./linkerd-keys";
import { identity, metadata } from "./metadata";
import { networkPolicy } from "./network-policy";
import { podSpec } from "./pod-spec";
import { POLICY_FIELDS } from "./policy-objects";
import { type ObjectRef, qualifiedName } from "./qualified-name";
import { relayFile } from "./relay-file";
import { RELAY_FIELDS } from "./relay-objects";
import { ROUTE_FIELDS } from "./route-objects";
import { secret } from "./secret";

const conditions = list(section({ type: requiredText, status: requiredText, lastTransitionTime: text }));
const loadBalancer = section({
  ingress: list(section({ ip: text, hostname: text, ports: optionalList(section({ port: integer })) })),
});

const containerStatuses = list(
  section({
    name: requiredText,
    ready: flag,
    restartCount: integer,
    state: section({ waiting: optionalSection({ reason: text }), terminated: optionalSection({ reason: text }) }),
    lastState: optionalSection({ terminated: optionalSection({ reason: text, finishedAt: text }) }),
  }),
);

/** A native sidecar is an init container. Nearly all have nothing to tell, and are not kept. */
const troubledInitStatuses = containerStatuses.transform((statuses) => {
  const troubled = statuses.filter(
    ({ restartCount, state: { waiting, terminated } }) =>
      !!restartCount || !!waiting || (!!terminated && terminated.reason !== "Completed"),
  );
  return troubled.length > 0 ? troubled : undefined;
});

const pod = section({
  kind: constant("Pod"),
  metadata: section({
    ...identity,
    creationTimestamp: text,
    deletionTimestamp: text,
    ownerReferences: list(section({ kind: requiredText, name: requiredText })),
  }),
  spec: podSpec,
  status: section({
    phase: text,
    podIP: text,
    podIPs: list(section({ ip: text })),
    conditions,
    containerStatuses,
    initContainerStatuses: troubledInitStatuses,
  }),
});

const deployment = section({
  kind: constant("Deployment"),
  metadata,
  spec: section({
    replicas: integer,
    template: section({
      metadata: section({ labels: identity.labels, annotations: identity.annotations }),
      spec: podSpec,
    }),
  }),
  status: section({ readyReplicas: integer }),
});

const service = section({
  kind: constant("Service"),
  metadata: section({ ...identity, resourceVersion: text, creationTimestamp: text }),
  spec: section({
    type: text,
    clusterIP: text,
    clusterIPs: list(requiredText),
    externalName: text,
    externalIPs: list(requiredText),
    externalTrafficPolicy: text,
    loadBalancerClass: text,
    loadBalancerIP: text,
    publishNotReadyAddresses: flag,
    loadBalancerSourceRanges: list(requiredText),
    selector: textMap,
    ports: list(
      section({
        name: text,
        protocol: text,
        appProtocol: text,
        port: integer,
        // Generated manifests write 0 or "" for none, and the API server takes them so.
        targetPort: numberOrName.transform((value) => (value === 0 || value === "" ? undefined : value)),
        nodePort: integer,
      }),
    ),
  }),
  status: section({ loadBalancer }),
});

const targetRef = optionalSection({ kind: text, name: text });
const endpointAddresses = list(section({ ip: requiredText, hostname: text, nodeName: text, targetRef }));
const endpointPorts = list(section({ name: text, port: integer }));

const endpoints = section({
  kind: constant("Endpoints"),
  metadata,
  subsets: list(section({ addresses: endpointAddresses, notReadyAddresses: endpointAddresses, ports: endpointPorts })),
});

const endpointSlice = section({
  kind: constant("EndpointSlice"),
  metadata,
  endpoints: list(
    section({
      addresses: list(requiredText),
      conditions: section({ ready: flag }),
      hostname: text,
      nodeName: text,
      targetRef,
    }),
  ),
  ports: endpointPorts,
});

const node = section({
  kind: constant("Node"),
  metadata: section({
    ...identity,
    labels: textMap.transform((labels): Record<string, string> | undefined =>
      labels && NOT_BALANCED_LABEL in labels ? { [NOT_BALANCED_LABEL]: "" } : undefined,
    ),
  }),
  spec: optionalSection({ podCIDR: text, podCIDRs: list(requiredText) }),
  status: section({ addresses: list(section({ type: requiredText, address: requiredText })), conditions }),
});

const namespace = section({ kind: constant("Namespace"), metadata });

const configMap = section({
  kind: constant("ConfigMap"),
  metadata: section({ ...identity, annotations: new Field((annotations) => keptAnnotations(annotations, CREATED_BY)) }),
  data: textMap.transform((data) => data ?? {}),
  relayFiles: optionalList(relayFile),
});

const ingressBackend = section({
  service: optionalSection({ name: requiredText, port: section({ number: integer, name: text }) }),
});
const ingress = section({
  kind: constant("Ingress"),
  metadata,
  spec: section({
    ingressClassName: text,
    defaultBackend: ingressBackend,
    rules: list(
      section({ host: text, http: section({ paths: list(section({ path: text, backend: ingressBackend })) }) }),
    ),
  }),
  status: section({ loadBalancer }),
});

const lease = section({ kind: constant("Lease"), metadata, spec: section({ holderIdentity: text }) });

export const OBJECT_FIELDS = {
  Link: link,
  Service: service,
  Endpoints: endpoints,
  EndpointSlice: endpointSlice,
  Pod: pod,
  Deployment: deployment,
  Node: node,
  Namespace: namespace,
  ConfigMap: withChangeTime(configMap, [CONFIG_MAP, ROOTS_CONFIG_MAP]),
  Ingress: ingress,
  NetworkPolicy: networkPolicy,
  Lease: lease,
  Secret: secret,
  ...POLICY_FIELDS,
  ...ROUTE_FIELDS,
  ...GATEWAY_API_FIELDS,
  ...RELAY_FIELDS,
};

export type Kind = keyof typeof OBJECT_FIELDS;
export type ObjectOf<K extends Kind> = Output<(typeof OBJECT_FIELDS)[K]>;
export type ClusterObject = ObjectOf<Kind>;

export type Link = ObjectOf<"Link">;
export type Service = ObjectOf<"Service">;
export type ServicePort = Service["spec"]["ports"][number];
export type Endpoints = ObjectOf<"Endpoints">;
export type EndpointSlice = ObjectOf<"EndpointSlice">;
export type Pod = ObjectOf<"Pod">;
export type Deployment = ObjectOf<"Deployment">;
export type Node = ObjectOf<"Node">;
export type ConfigMap = ObjectOf<"ConfigMap">;
export type Secret = ObjectOf<"Secret">;
export type NetworkPolicy = ObjectOf<"NetworkPolicy">;
export type Ingress = ObjectOf<"Ingress">;
export type Tunnel = ObjectOf<"Tunnel">;

/** An object that was read, or just the name of one. */
export type Subject = ClusterObject | ObjectRef;

export function refOf(subject: Subject): ObjectRef {
  if (!("metadata" in subject)) return subject;
  return { kind: subject.kind, namespace: subject.metadata.namespace, name: subject.metadata.name };
}

export { qualifiedName, type ObjectRef };

/** KIND/NAMESPACE/NAME. Unlike `objectKey`, it needs only an object's name. */
export function subjectKey(subject: Subject): string {
  return `${subject.kind}/${qualifiedName(subject)}`;
}

/** Two API groups can each have a route of one kind and name. Empty for the kinds that have one group. */
export function apiGroupOf(object: ClusterObject): string {
  return "apiVersion" in object && object.kind !== "Link" ? (object.apiVersion.split("/")[0] ?? "") : "";
}

/** Tells a cluster's objects apart. */
export function objectKey(object: ClusterObject): string {
  return `${object.kind}/${qualifiedName(object)} ${apiGroupOf(object)}`;
}
