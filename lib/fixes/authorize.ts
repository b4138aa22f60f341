// Lets some identities through a port's policy, and nobody else.
import { namedCache } from "../memo";
import type { ClusterView } from "../cluster/view";
import { workloadOf } from "../cluster/pods";
import type { Denial } from "../linkerd/policy";
import { KINDS } from "../model/kinds";
import { apiGroupOf, qualifiedName, refOf, type ObjectRef } from "../model/objects";
import type { Fix } from "../model/report";
import type { RouteObject } from "../trace/splits";
import { freeName, lastingLabels } from "./naming";
import { create, describe, fix, inquiry, remove, type Edit } from "./steps";
import { asCode } from "../text";

const GROUP = KINDS.Server.group;

function policyObject(
  cluster: ClusterView,
  text: string,
  version: string,
  object: ObjectRef,
  spec: object,
): Partial<Edit> {
  const { kind, namespace, name } = object;
  return {
    steps: [create(cluster, text, { apiVersion: `${GROUP}/${version}`, kind, metadata: { name, namespace }, spec })],
    undo: [remove(cluster, `Delete the ${kind}.`, object)],
  };
}

interface Whom {
  /** Goes into the new objects' names. */
  name: string;
  words: string;
  /** None stands for every meshed client. */
  identities: string[];
}

/** Authorizes the identity on one route of a Server, and leaves its other routes as they are. */
export function authorizeOnRoute(cluster: ClusterView, route: RouteObject, identity: string): Fix {
  const { kind, namespace, name: routeName } = refOf(route);
  const name = freeName(cluster, namespace, ["AuthorizationPolicy", "MeshTLSAuthentication"], `${routeName}-mirrors`);
  const targetRef = { group: apiGroupOf(route), kind, name: routeName };
  return fix(
    `Authorize the client on route ${asCode(routeName)}`,
    `Lets ${asCode(identity)} call that route. Someone may have denied that on purpose.`,
    policyFor(cluster, { namespace, name }, targetRef, [identity]),
  );
}

function policyFor(
  cluster: ClusterView,
  { namespace, name }: Omit<ObjectRef, "kind">,
  targetRef: { group: string; kind: string; name: string },
  identities: string[],
): Partial<Edit>[] {
  const authentication = { kind: "MeshTLSAuthentication", namespace, name };
  return [
    policyObject(cluster, "List the identities in a MeshTLSAuthentication.", "v1alpha1", authentication, {
      identities,
    }),
    policyObject(
      cluster,
      `Authorize the identities on ${targetRef.kind} ${asCode(targetRef.name)}.`,
      "v1alpha1",
      { kind: "AuthorizationPolicy", namespace, name },
      { targetRef, requiredAuthenticationRefs: [{ group: GROUP, kind: "MeshTLSAuthentication", name }] },
    ),
  ];
}

function allow(cluster: ClusterView, { pod, port, server }: Denial, whom: Whom): Partial<Edit>[] {
  const { namespace } = pod.metadata;
  const serverName =
    server?.metadata.name ?? freeName(cluster, namespace, ["Server"], `${workloadOf(pod).name}-${port}`);
  const name = freeName(
    cluster,
    namespace,
    ["AuthorizationPolicy", "MeshTLSAuthentication", "ServerAuthorization"],
    `${serverName}-${whom.name}`,
  );
  const matchLabels = lastingLabels(pod);
  const newServer = policyObject(
    cluster,
    `Create a Server for port ${port}, so that a policy can refer to the port.`,
    "v1beta1",
    { kind: "Server", namespace, name: serverName },
    { podSelector: { matchLabels }, port },
  );
  const identities = whom.identities.length > 0 ? whom.identities : ["*"];
  // Linkerd 2.11 has only the older kind.
  if (cluster.snapshot.reads.AuthorizationPolicy?.state === "not-served") {
    const spec = { server: { name: serverName }, client: { meshTLS: { identities } } };
    const text = `Authorize the identities on Server ${asCode(serverName)}.`;
    return [
      server ? {} : newServer,
      policyObject(cluster, text, "v1beta1", { kind: "ServerAuthorization", namespace, name }, spec),
    ];
  }
  const targetRef = { group: GROUP, kind: "Server", name: serverName };
  return [server ? {} : newServer, ...policyFor(cluster, { namespace, name }, targetRef, identities)];
}

const authorizations = namedCache<Partial<Edit>[]>(10_000);

/** Many exports can lead to one port of one pod, and writing manifests is slow. */
function allowOnce(cluster: ClusterView, denial: Denial, whom: Whom): Partial<Edit>[] {
  const key = JSON.stringify([qualifiedName(denial.pod), denial.port, denial.server?.metadata.name, whom]);
  return authorizations(cluster, key, () => allow(cluster, denial, whom));
}

export function authorize(cluster: ClusterView, denials: Denial[], whom: Whom, consequence: string): Fix {
  // A new Server would shut out everyone whom that default allows.
  const partlyOpen = denials.find(({ server, fallback }) => !server && fallback !== "deny");
  if (partlyOpen) {
    const advice = `The default policy, ${asCode(partlyOpen.fallback)}, allows only \`clusterNetworks\`. Add the address range of ${whom.words} to \`clusterNetworks\` in ${asCode(cluster.name)}.`;
    return inquiry(`Add ${whom.words} to \`clusterNetworks\``, [describe(cluster, advice, partlyOpen.pod)]);
  }
  return fix(
    `Authorize ${whom.identities.length > 0 ? whom.words : "every meshed client"}`,
    `${consequence} Someone may have denied that on purpose.`,
    denials.flatMap((denial) => allowOnce(cluster, denial, whom)),
  );
}
