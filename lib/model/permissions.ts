// What mirrorpath asks a cluster to let it read. The chart and the generated kubeconfig are both held to this.
import { groupBy, unique } from "../collections";
import { ALL_KINDS, groupsOf, KINDS } from "./kinds";
import type { Kind } from "./objects";

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}

export const READ_VERBS = ["get", "list", "watch"];

/** Kinds that no rule declares, since a path or a screen just shows less without them. Each has the file that reads it. */
export const READ_BESIDE_RULES: Partial<Record<Kind | "Event", string>> = {
  Event: "lib/views/events.ts",
  MeshTLSAuthentication: "lib/linkerd/policy.ts",
  NetworkAuthentication: "lib/linkerd/policy.ts",
  ServerAuthorization: "lib/linkerd/policy.ts",
  Tunnel: "lib/trace/flavours/inlets/uplink.ts",
  Gateway: "lib/trace/flavours/gateway-api.ts",
  IngressRouteTCP: "lib/trace/flavours/traefik.ts",
  TCP: "lib/trace/flavours/haproxy.ts",
  AgentEndpoint: "lib/trace/flavours/ngrok.ts",
};

/** Secrets are granted only by namespace, when asked for. EndpointSlices are read only where Endpoints are refused. */
const NOT_ASKED_FOR: Kind[] = ["Secret", "EndpointSlice"];

export function clusterWideRules(): PolicyRule[] {
  const resources = [
    ...ALL_KINDS.filter((kind) => !NOT_ASKED_FOR.includes(kind)).flatMap((kind) =>
      groupsOf(kind).map((group) => ({ group, plural: KINDS[kind].plural })),
    ),
    { group: "", plural: "events" },
  ];
  return [...groupBy(resources, ({ group }) => group)].map(([group, own]) => ({
    apiGroups: [group],
    resources: unique(own.map(({ plural }) => plural)).sort(),
    verbs: READ_VERBS,
  }));
}
