// Whether Linkerd's policy shuts a meshed client out of a pod's port. Whatever cannot be told counts as allowed.
import { groupBy } from "../collections";
import { memoize } from "../memo";
import { podsMatching } from "../cluster/pods";
import { matches } from "../cluster/selectors";
import { containerPortsNamed } from "../cluster/services";
import type { ClusterView } from "../cluster/view";
import type { ObjectOf, Pod } from "../model/objects";
import type { PolicyNetworks, PolicyReference } from "../model/policy-objects";
import { inNetworks } from "../net/ip";
import { DEFAULT_POLICY, DEFAULT_POLICY_ENV } from "../model/linkerd-keys";
import { identityIn, meshOf } from "./mesh";
import { mayBypassProxy, proxyEnv } from "./proxy";

export type Server = ObjectOf<"Server">;

/** A part that is undefined may be anything. */
export interface Client {
  identity?: string;
  ip?: string;
}

export interface Denial {
  pod: Pod;
  port: number;
  /** Undefined when no Server selects the port, so that the default policy decides. */
  server: Server | undefined;
  /** The Server's `accessPolicy`, or the pod's default policy. */
  fallback: string;
  /** False when ServerAuthorizations were not read, since one of them might allow the client. */
  isCertain: boolean;
  /** The client's identity is allowed, but from none of the addresses that it is known to have. */
  isByNetwork?: boolean;
}

function accountIdentity(cluster: ClusterView, namespace: string, name: string): string {
  const mesh = meshOf(cluster);
  return mesh ? identityIn(mesh, namespace, name) : "*";
}

function hasIdentity({ identity }: Client, patterns: string[]): boolean {
  const fits = (pattern: string): boolean =>
    identity === undefined || (pattern.startsWith("*") ? identity.endsWith(pattern.slice(1)) : identity === pattern);
  return patterns.some(fits);
}

function isIn({ ip }: Client, networks: PolicyNetworks): boolean {
  // A bare address stands for itself.
  const covers = (cidr: string): boolean => cidr === ip || inNetworks(ip ?? "", [cidr]);
  return ip === undefined || networks.some(({ cidr, except }) => covers(cidr) && !except.some(covers));
}

function isAuthenticated(cluster: ClusterView, home: string, required: PolicyReference, client: Client): boolean {
  const { kind, name, namespace = home } = required;
  switch (kind.toLowerCase()) {
    case "serviceaccount":
      return hasIdentity(client, [accountIdentity(cluster, namespace, name)]);
    case "meshtlsauthentication": {
      const spec = cluster.get("MeshTLSAuthentication", namespace, name)?.spec;
      if (!spec) return !cluster.provesAbsence("MeshTLSAuthentication", namespace);
      const referred = spec.identityRefs.map((one) =>
        one.kind.toLowerCase() === "namespace"
          ? accountIdentity(cluster, one.name, "*")
          : accountIdentity(cluster, one.namespace ?? namespace, one.name),
      );
      return hasIdentity(client, [...spec.identities, ...referred]);
    }
    case "networkauthentication": {
      const spec = cluster.get("NetworkAuthentication", namespace, name)?.spec;
      return spec ? isIn(client, spec.networks) : !cluster.provesAbsence("NetworkAuthentication", namespace);
    }
    default:
      return true;
  }
}

/** By the Server that a policy is for, or under the namespace alone if it is for anything else. */
const policiesByTarget = memoize((cluster: ClusterView) =>
  groupBy(cluster.all("AuthorizationPolicy"), ({ metadata: { namespace }, spec: { targetRef } }) =>
    targetRef.kind.toLowerCase() === "server" ? `${namespace}/${targetRef.name}` : namespace,
  ),
);

/** Routes are not read, so a policy for any route in the namespace may be for one of this Server's. */
function policyAllows(cluster: ClusterView, { metadata: { namespace, name } }: Server, client: Client): boolean {
  return [`${namespace}/${name}`, namespace]
    .flatMap((target) => policiesByTarget(cluster).get(target) ?? [])
    .some(({ spec }) =>
      spec.requiredAuthenticationRefs.every((required) => isAuthenticated(cluster, namespace, required, client)),
    );
}

function authorizationAllows(cluster: ClusterView, { metadata }: Server, client: Client): boolean {
  return cluster.inNamespace("ServerAuthorization", metadata.namespace).some(({ spec }) => {
    const { networks, unauthenticated, meshTLS } = spec.client;
    const accounts = (meshTLS?.serviceAccounts ?? []).map(({ name, namespace = metadata.namespace }) =>
      accountIdentity(cluster, namespace, name),
    );
    return (
      (spec.server.name === metadata.name || matches(spec.server.selector, metadata.labels)) &&
      (networks.length === 0 || isIn(client, networks)) &&
      (!!unauthenticated ||
        !!meshTLS?.unauthenticatedTLS ||
        hasIdentity(client, [...(meshTLS?.identities ?? []), ...accounts]))
    );
  });
}

function fallbackAllows(cluster: ClusterView, policy: string, { ip }: Client): boolean {
  const networks = meshOf(cluster)?.clusterNetworks;
  if (policy.startsWith("cluster-") && ip !== undefined && networks) return inNetworks(ip, networks);
  return policy !== "deny";
}

const serversByPod = memoize((cluster: ClusterView) =>
  groupBy(
    cluster
      .all("Server")
      .flatMap((server) =>
        podsMatching(cluster, server.metadata.namespace, server.spec.podSelector).map((pod) => ({ pod, server })),
      ),
    ({ pod }) => pod,
  ),
);

function serversOf(cluster: ClusterView, pod: Pod, port: number): Server[] {
  return (serversByPod(cluster).get(pod) ?? [])
    .map(({ server }) => server)
    .filter(({ spec }) =>
      (typeof spec.port === "string" ? containerPortsNamed(pod.spec, spec.port) : [spec.port]).includes(port),
    );
}

function defaultPolicyOf(cluster: ClusterView, pod: Pod): string | undefined {
  return (
    pod.metadata.annotations?.[DEFAULT_POLICY] ?? meshOf(cluster)?.defaultPolicy ?? proxyEnv(pod, DEFAULT_POLICY_ENV)
  );
}

function hasOpenDefault(cluster: ClusterView, pod: Pod): boolean {
  const policy = defaultPolicyOf(cluster, pod) ?? "";
  return policy !== "deny" && !policy.startsWith("cluster-");
}

/** Whether a port allows every client, so that they need not be tried one by one. */
export function isOpenToAll(cluster: ClusterView, pod: Pod, port: number): boolean {
  return serversOf(cluster, pod, port).length === 0 && hasOpenDefault(cluster, pod);
}

const haveOpenDefaults = memoize((cluster: ClusterView) =>
  memoize((pods: readonly Pod[]) => pods.every((pod) => hasOpenDefault(cluster, pod))),
);

/** Whether every port of every pod in a namespace is open to all. */
export function isOpenNamespace(cluster: ClusterView, namespace: string): boolean {
  return (
    cluster.inNamespace("Server", namespace).length === 0 &&
    haveOpenDefaults(cluster)(cluster.inNamespace("Pod", namespace))
  );
}

function denialByProxy(cluster: ClusterView, pod: Pod, port: number, client: Client): Denial | undefined {
  const servers = serversOf(cluster, pod, port);
  const [server] = servers;
  if (!server) {
    const fallback = defaultPolicyOf(cluster, pod);
    if (fallback === undefined || fallbackAllows(cluster, fallback, client)) return undefined;
    return { pod, port, server, fallback, isCertain: cluster.provesAbsence("Server", pod.metadata.namespace) };
  }
  const allows = (one: Server): boolean =>
    fallbackAllows(cluster, one.spec.accessPolicy ?? "deny", client) ||
    policyAllows(cluster, one, client) ||
    authorizationAllows(cluster, one, client);
  if (servers.some(allows)) return undefined;
  const fallback = server.spec.accessPolicy ?? "deny";
  return { pod, port, server, fallback, isCertain: cluster.hasRead("ServerAuthorization") };
}

export function denialOf(cluster: ClusterView, pod: Pod, port: number, client: Client): Denial | undefined {
  const denial = denialByProxy(cluster, pod, port, client);
  return denial && !mayBypassProxy(cluster, pod, port, client.ip) ? denial : undefined;
}
