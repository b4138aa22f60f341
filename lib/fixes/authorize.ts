// Lets some identities through a port's policy, and nobody else.
import type { ClusterView } from "../cluster/view";
import { workloadOf } from "../cluster/pods";
import type { Denial } from "../linkerd/policy";
import { KINDS } from "../model/kinds";
import type { Kind, ObjectRef } from "../model/objects";
import type { Fix } from "../report/schema";
import { create, fix, remove, type Edit } from "./steps";

const GROUP = KINDS.Server.group;
/** Labels that differ between one workload's pods, or its revisions. */
const PASSING_LABEL = /hash$|generation$|pod-name$|pod-index$|version$|^helm\.sh\/|^linkerd\.io\/(?!proxy-)/;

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

/** `kubectl apply` would overwrite an object that has the name already. */
function freeName(cluster: ClusterView, namespace: string, kinds: Kind[], wanted: string): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? wanted : `${wanted}-${number}`;
    if (!kinds.some((kind) => cluster.get(kind, namespace, name))) return name;
  }
}

interface Whom {
  /** Goes into the new objects' names. */
  name: string;
  words: string;
  /** None stands for every meshed client. */
  identities: string[];
}

function admit(cluster: ClusterView, { pod, port, server }: Denial, whom: Whom): Partial<Edit>[] {
  const { namespace, labels = {} } = pod.metadata;
  const serverName =
    server?.metadata.name ?? freeName(cluster, namespace, ["Server"], `${workloadOf(pod).name}-${port}`);
  const name = freeName(
    cluster,
    namespace,
    ["AuthorizationPolicy", "MeshTLSAuthentication"],
    `${serverName}-${whom.name}`,
  );
  const matchLabels = Object.fromEntries(Object.entries(labels).filter(([key]) => !PASSING_LABEL.test(key)));
  const newServer = policyObject(
    cluster,
    `Describe port ${port} with a Server, which a policy can name.`,
    "v1beta1",
    { kind: "Server", namespace, name: serverName },
    { podSelector: { matchLabels }, port },
  );
  return [
    server ? {} : newServer,
    policyObject(
      cluster,
      "Name the identities.",
      "v1alpha1",
      { kind: "MeshTLSAuthentication", namespace, name },
      { identities: whom.identities.length > 0 ? whom.identities : ["*"] },
    ),
    policyObject(
      cluster,
      `Admit them to the Server ${serverName}.`,
      "v1alpha1",
      { kind: "AuthorizationPolicy", namespace, name },
      {
        targetRef: { group: GROUP, kind: "Server", name: serverName },
        requiredAuthenticationRefs: [{ group: GROUP, kind: "MeshTLSAuthentication", name }],
      },
    ),
  ];
}

export function authorize(cluster: ClusterView, denials: Denial[], whom: Whom, consequence: string): Fix {
  const displaced = denials.every(({ server }) => server)
    ? ""
    : " On its port the new Server takes the place of the default policy, for every client.";
  return fix(
    `Authorize ${whom.identities.length > 0 ? whom.words : "every meshed client"}`,
    `${consequence} Someone may have shut that out on purpose.${displaced}`,
    denials.flatMap((denial) => admit(cluster, denial, whom)),
  );
}
