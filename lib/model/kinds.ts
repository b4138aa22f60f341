import { sortBy } from "../collections";
import { ENVOY_GATEWAY_GROUP } from "./foreign-keys";
import type { Kind } from "./objects";

// The kinds that are read. Watches, RBAC and dump commands all follow from this table.

export interface KindInfo {
  group: string;
  plural: string;
  /** It comes from a CRD, which may be absent or of any age. */
  isCustom?: boolean;
  /** Other API groups that have a kind of this name and shape. */
  otherGroups?: string[];
  isClusterScoped?: boolean;
  /** Only a few objects are asked for, by name, so what a snapshot lacks says nothing by itself. */
  isPicked?: boolean;
  /** It is read only where the other kind is refused, and is neither granted nor dumped. */
  standsInFor?: Kind;
  /** It is granted only by namespace and on request, and is not in the usual dump. */
  isConfidential?: boolean;
}

export const UPLINK_GROUP = "uplink.inlets.dev";
export const OPERATOR_GROUP = "operator.inlets.dev";
const POLICY = "policy.linkerd.io";
const GATEWAY_API = "gateway.networking.k8s.io";

export const KINDS: Record<Kind, KindInfo> = {
  Link: { group: "multicluster.linkerd.io", plural: "links", isCustom: true },
  Service: { group: "", plural: "services" },
  Endpoints: { group: "", plural: "endpoints" },
  EndpointSlice: { group: "discovery.k8s.io", plural: "endpointslices", standsInFor: "Endpoints" },
  Pod: { group: "", plural: "pods" },
  Deployment: { group: "apps", plural: "deployments" },
  Node: { group: "", plural: "nodes", isClusterScoped: true },
  Namespace: { group: "", plural: "namespaces", isClusterScoped: true },
  Lease: { group: "coordination.k8s.io", plural: "leases", isPicked: true },
  ConfigMap: { group: "", plural: "configmaps", isPicked: true },
  Ingress: { group: "networking.k8s.io", plural: "ingresses" },
  NetworkPolicy: { group: "networking.k8s.io", plural: "networkpolicies" },
  Secret: { group: "", plural: "secrets", isPicked: true, isConfidential: true },
  Server: { group: POLICY, plural: "servers", isCustom: true },
  AuthorizationPolicy: { group: POLICY, plural: "authorizationpolicies", isCustom: true },
  MeshTLSAuthentication: { group: POLICY, plural: "meshtlsauthentications", isCustom: true },
  NetworkAuthentication: { group: POLICY, plural: "networkauthentications", isCustom: true },
  ServerAuthorization: { group: POLICY, plural: "serverauthorizations", isCustom: true },
  HTTPRoute: { group: GATEWAY_API, plural: "httproutes", isCustom: true, otherGroups: [POLICY] },
  GRPCRoute: { group: GATEWAY_API, plural: "grpcroutes", isCustom: true },
  TCPRoute: { group: GATEWAY_API, plural: "tcproutes", isCustom: true },
  TLSRoute: { group: GATEWAY_API, plural: "tlsroutes", isCustom: true },
  TrafficSplit: { group: "split.smi-spec.io", plural: "trafficsplits", isCustom: true },
  ServiceProfile: { group: "linkerd.io", plural: "serviceprofiles", isCustom: true },
  Tunnel: { group: UPLINK_GROUP, plural: "tunnels", isCustom: true, otherGroups: [OPERATOR_GROUP] },
  Gateway: { group: GATEWAY_API, plural: "gateways", isCustom: true },
  GatewayClass: { group: GATEWAY_API, plural: "gatewayclasses", isCustom: true, isClusterScoped: true },
  EnvoyProxy: { group: ENVOY_GATEWAY_GROUP, plural: "envoyproxies", isCustom: true },
  BackendTrafficPolicy: { group: ENVOY_GATEWAY_GROUP, plural: "backendtrafficpolicies", isCustom: true },
  IngressRouteTCP: {
    group: "traefik.io",
    plural: "ingressroutetcps",
    isCustom: true,
    otherGroups: ["traefik.containo.us"],
  },
  TCP: { group: "ingress.v3.haproxy.org", plural: "tcps", isCustom: true, otherGroups: ["ingress.v1.haproxy.org"] },
  AgentEndpoint: { group: "ngrok.k8s.ngrok.com", plural: "agentendpoints", isCustom: true },
};

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

function kindsWhere(fits: (info: KindInfo) => unknown): Kind[] {
  return ALL_KINDS.filter((kind) => fits(KINDS[kind]));
}

export const PICKED_KINDS = kindsWhere(({ isPicked }) => isPicked);
/** Those that a live cluster is always asked to list and watch. */
export const WATCHED_KINDS = kindsWhere(({ isPicked, standsInFor }) => !isPicked && !standsInFor);
/** Those that a ClusterRole grants, and a dump should hold. */
export const GRANTED_KINDS = kindsWhere(({ isConfidential, standsInFor }) => !isConfidential && !standsInFor);

export function isKind(kind: unknown): kind is Kind {
  return typeof kind === "string" && Object.hasOwn(KINDS, kind);
}

export function isCustom(kind: Kind): boolean {
  return KINDS[kind].isCustom ?? false;
}

export function isClusterScoped(kind: Kind): boolean {
  return KINDS[kind].isClusterScoped ?? false;
}

export function groupsOf(kind: Kind): string[] {
  const { group, otherGroups = [] } = KINDS[kind];
  return [group, ...otherGroups];
}

export function groupIn(apiVersion: string): string {
  return apiVersion.includes("/") ? (apiVersion.split("/")[0] ?? "") : "";
}

/** The name that kubectl and RBAC use, such as `deployments.apps`. */
export function resourceName(kind: Kind, group = KINDS[kind].group): string {
  return group ? `${KINDS[kind].plural}.${group}` : KINDS[kind].plural;
}

function isLinkerds(group: string): boolean {
  return group.endsWith("linkerd.io");
}

function customResources(fits: (group: string) => boolean): string[] {
  return GRANTED_KINDS.filter(isCustom).flatMap((kind) =>
    groupsOf(kind)
      .filter(fits)
      .map((group) => resourceName(kind, group)),
  );
}

const BUILT_IN = sortBy(
  GRANTED_KINDS.filter((kind) => !isCustom(kind)),
  (kind) => (isClusterScoped(kind) ? "0" : KINDS[kind].isPicked ? "2" : "1"),
);
const DUMPED = [...BUILT_IN.map((kind) => KINDS[kind].plural), "events", ...customResources(isLinkerds)];

/** kubectl prints nothing if one kind is unknown, so this has no CRD but Linkerd's own. */
export const DUMP_COMMAND = `kubectl get ${DUMPED.join(",")} -A -o yaml`;
/** The other products' CRDs, to add to a dump where a cluster has them. */
export const DUMP_EXTRAS = customResources((group) => !isLinkerds(group));
