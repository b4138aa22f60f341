// Kubernetes objects as a user would write them, before trimming. A real API server accepts all that is built here.

export type Labels = Record<string, string>;

export interface ContainerManifest {
  name: string;
  image: string;
  command?: string[];
  args?: string[];
  env?: { name: string; value?: string; valueFrom?: object }[];
  ports?: { name?: string; containerPort: number }[];
  restartPolicy?: string;
}

export interface PodSpecManifest {
  containers: ContainerManifest[];
  initContainers?: ContainerManifest[];
  serviceAccountName?: string;
  nodeName?: string;
}

export interface PortManifest {
  name?: string;
  port: number;
  targetPort?: number | string;
  nodePort?: number;
}

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    labels?: Labels;
    annotations?: Labels;
    ownerReferences?: object[];
    creationTimestamp?: string;
  };
  spec?: Record<string, unknown>;
  status?: Record<string, unknown>;
  data?: Labels;
  type?: string;
  subsets?: object[];
}

export interface DeploymentSpec {
  replicas: number;
  template: { metadata: { labels: Labels; annotations?: Labels }; spec: PodSpecManifest };
}

export interface ServiceSpec {
  type?: string;
  clusterIP?: string;
  sessionAffinity?: string;
  selector?: Labels;
  ports?: PortManifest[];
}

export function namespace(name: string): Manifest {
  return { apiVersion: "v1", kind: "Namespace", metadata: { name } };
}

export function node(name: string, address: string, podCIDR: string): Manifest {
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name },
    spec: { podCIDR },
    status: { addresses: [{ type: "InternalIP", address }], conditions: [{ type: "Ready", status: "True" }] },
  };
}

export interface WorkloadOptions {
  labels?: Labels;
  annotations?: Labels;
  meshed?: boolean;
}

export function deployment(
  namespace: string,
  name: string,
  container: ContainerManifest,
  { labels = {}, annotations = {}, meshed = true }: WorkloadOptions = {},
): Manifest {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, namespace, labels },
    spec: {
      replicas: 1,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: {
          labels: { app: name, ...labels },
          annotations: { "linkerd.io/inject": meshed ? "enabled" : "disabled", ...annotations },
        },
        spec: { serviceAccountName: name, containers: [container] },
      },
    },
  };
}

export function service(
  namespace: string,
  name: string,
  spec: ServiceSpec,
  metadata: { labels?: Labels; annotations?: Labels } = {},
): Manifest {
  return {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name, namespace, ...metadata },
    spec: { type: "ClusterIP", ...spec },
  };
}
