// The fields of each kind that rules and screens read. Whatever is not named here never enters a snapshot.
import * as z from "zod";
import { flag, integer, list, numberOrName, optionalSection, requiredText, section, text, textMap } from "./lenient";
import { apiServerOf, keptConfigData, maskContainer } from "./mask";
import { identity, labelSelector, metadata } from "./metadata";
import { POLICY_SCHEMAS } from "./policy-objects";

const conditions = list(section({ type: requiredText, status: requiredText }));
const loadBalancer = section({ ingress: list(section({ ip: text, hostname: text })) });

const unmaskedContainer = section({
  name: requiredText,
  image: requiredText,
  command: list(requiredText),
  args: list(requiredText),
  env: list(section({ name: requiredText, value: text })),
  ports: list(section({ name: text, containerPort: integer })),
});
const containers = list(unmaskedContainer.transform(maskContainer));
const podSpec = section({
  containers,
  initContainers: containers,
  nodeName: text,
  serviceAccountName: text,
  hostNetwork: flag,
});
const containerStatuses = list(
  section({
    name: requiredText,
    ready: flag,
    restartCount: integer,
    state: section({ waiting: optionalSection({ reason: text }), terminated: optionalSection({ reason: text }) }),
  }),
);

const pod = z.object({
  kind: z.literal("Pod"),
  metadata: section({
    ...identity,
    creationTimestamp: text,
    deletionTimestamp: text,
    ownerReferences: list(section({ kind: requiredText, name: requiredText })),
  }),
  spec: podSpec,
  status: section({ phase: text, podIP: text, podIPs: list(section({ ip: text })), conditions, containerStatuses }),
});

const deployment = z.object({
  kind: z.literal("Deployment"),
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

const service = z.object({
  kind: z.literal("Service"),
  metadata: section({ ...identity, resourceVersion: text }),
  spec: section({
    type: text,
    clusterIP: text,
    clusterIPs: list(requiredText),
    externalName: text,
    externalIPs: list(requiredText),
    externalTrafficPolicy: text,
    loadBalancerSourceRanges: list(requiredText),
    selector: textMap,
    ports: list(
      section({
        name: text,
        protocol: text,
        appProtocol: text,
        port: integer,
        targetPort: numberOrName,
        nodePort: integer,
      }),
    ),
  }),
  status: section({ loadBalancer }),
});

const targetRef = optionalSection({ kind: text, name: text });
const endpointAddresses = list(section({ ip: requiredText, hostname: text, nodeName: text, targetRef }));
const endpointPorts = list(section({ name: text, port: integer }));

const endpoints = z.object({
  kind: z.literal("Endpoints"),
  metadata,
  subsets: list(section({ addresses: endpointAddresses, notReadyAddresses: endpointAddresses, ports: endpointPorts })),
});

const endpointSlice = z.object({
  kind: z.literal("EndpointSlice"),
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

const node = z.object({
  kind: z.literal("Node"),
  metadata: section({ name: requiredText, namespace: requiredText }),
  status: section({ addresses: list(section({ type: requiredText, address: requiredText })), conditions }),
});

const namespace = z.object({ kind: z.literal("Namespace"), metadata });

const configMap = z.object({ kind: z.literal("ConfigMap"), metadata, data: textMap.transform(keptConfigData) });

const ingressBackend = section({
  service: optionalSection({ name: requiredText, port: section({ number: integer, name: text }) }),
});
const ingress = z.object({
  kind: z.literal("Ingress"),
  metadata,
  spec: section({
    defaultBackend: ingressBackend,
    rules: list(
      section({ host: text, http: section({ paths: list(section({ path: text, backend: ingressBackend })) }) }),
    ),
  }),
  status: section({ loadBalancer }),
});

/** Of a Link's credentials only the API server's address is kept. */
const secret = z
  .object({ kind: z.literal("Secret"), metadata, type: text, data: textMap, server: text })
  .transform(({ data, server, ...rest }) => ({ ...rest, server: apiServerOf(data?.kubeconfig, server) }));

const link = z.object({
  kind: z.literal("Link"),
  apiVersion: requiredText,
  metadata,
  spec: section({
    targetClusterName: text,
    targetClusterDomain: text,
    targetClusterLinkerdNamespace: text,
    clusterCredentialsSecret: text,
    gatewayAddress: text,
    gatewayPort: text,
    gatewayIdentity: text,
    probeSpec: section({ path: text, port: text, period: text }),
    selector: labelSelector,
    remoteDiscoverySelector: labelSelector,
    federatedServiceSelector: labelSelector,
  }),
  status: section({
    mirrorServices: list(
      section({
        remoteRef: section({ name: requiredText, namespace: requiredText }),
        conditions: list(section({ status: requiredText, reason: text })),
      }),
    ),
  }),
});

export const OBJECT_SCHEMAS = {
  Link: link,
  Service: service,
  Endpoints: endpoints,
  EndpointSlice: endpointSlice,
  Pod: pod,
  Deployment: deployment,
  Node: node,
  Namespace: namespace,
  ConfigMap: configMap,
  Ingress: ingress,
  Secret: secret,
  ...POLICY_SCHEMAS,
};

export type Kind = keyof typeof OBJECT_SCHEMAS;
export type ObjectOf<K extends Kind> = z.output<(typeof OBJECT_SCHEMAS)[K]>;
export type ClusterObject = ObjectOf<Kind>;

export type Link = ObjectOf<"Link">;
export type Service = ObjectOf<"Service">;
export type ServicePort = Service["spec"]["ports"][number];
export type Endpoints = ObjectOf<"Endpoints">;
export type EndpointSlice = ObjectOf<"EndpointSlice">;
export type Pod = ObjectOf<"Pod">;
export type PodSpec = Pod["spec"];
export type Deployment = ObjectOf<"Deployment">;
export type Node = ObjectOf<"Node">;
export type ConfigMap = ObjectOf<"ConfigMap">;
export type Ingress = ObjectOf<"Ingress">;
export type LabelSelector = z.output<typeof labelSelector>;
export type Container = z.output<typeof unmaskedContainer>;

/** Names an object of any kind, read or not. Cluster-scoped objects have an empty namespace. */
export interface ObjectRef {
  kind: string;
  namespace: string;
  name: string;
}

/** An object that was read, or just the name of one. */
export type Subject = ClusterObject | ObjectRef;

export function refOf(subject: Subject): ObjectRef {
  if (!("metadata" in subject)) return subject;
  return { kind: subject.kind, namespace: subject.metadata.namespace, name: subject.metadata.name };
}

export function qualifiedName(subject: Subject): string {
  const { namespace, name } = refOf(subject);
  return namespace ? `${namespace}/${name}` : name;
}
