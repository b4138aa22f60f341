import type { Kind } from "./objects";

export interface KindInfo {
  group: string;
  plural: string;
}

const POLICY = "policy.linkerd.io";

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
  Server: { group: POLICY, plural: "servers" },
  AuthorizationPolicy: { group: POLICY, plural: "authorizationpolicies" },
  MeshTLSAuthentication: { group: POLICY, plural: "meshtlsauthentications" },
  NetworkAuthentication: { group: POLICY, plural: "networkauthentications" },
  ServerAuthorization: { group: POLICY, plural: "serverauthorizations" },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export function isKind(kind: unknown): kind is Kind {
  return typeof kind === "string" && Object.hasOwn(KINDS, kind);
}

/** Linkerd's own kinds, whose CRDs may be absent or of any age. */
export function isCustom(kind: Kind): boolean {
  return KINDS[kind].group.endsWith(".linkerd.io");
}

/** The name that kubectl and RBAC use, such as `deployments.apps`. */
export function resourceName(kind: Kind): string {
  const { group, plural } = KINDS[kind];
  return group ? `${plural}.${group}` : plural;
}

const DUMPED = [
  "nodes,namespaces,services,endpoints,pods,deployments,ingresses,configmaps",
  ...ALL_KINDS.filter(isCustom).map(resourceName),
];

export const DUMP_COMMAND = `kubectl get ${DUMPED.join(",")} -A -o yaml`;
