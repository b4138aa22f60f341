import type { Kind } from "./objects";

export interface KindInfo {
  group: string;
  plural: string;
}

export const KINDS: Record<Kind, KindInfo> = {
  Link: { group: "multicluster.linkerd.io", plural: "links" },
  Service: { group: "", plural: "services" },
  Endpoints: { group: "", plural: "endpoints" },
  EndpointSlice: { group: "discovery.k8s.io", plural: "endpointslices" },
  Pod: { group: "", plural: "pods" },
  Deployment: { group: "apps", plural: "deployments" },
  Node: { group: "", plural: "nodes" },
  Namespace: { group: "", plural: "namespaces" },
  ConfigMap: { group: "", plural: "configmaps" },
  Ingress: { group: "networking.k8s.io", plural: "ingresses" },
  Secret: { group: "", plural: "secrets" },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export function isKind(kind: unknown): kind is Kind {
  return typeof kind === "string" && Object.hasOwn(KINDS, kind);
}

/** The name that kubectl and RBAC use, such as `deployments.apps`. */
export function resourceName(kind: Kind): string {
  const { group, plural } = KINDS[kind];
  return group ? `${plural}.${group}` : plural;
}

export const DUMP_COMMAND =
  "kubectl get nodes,namespaces,services,endpoints,pods,deployments,ingresses,configmaps,links.multicluster.linkerd.io -A -o yaml";
