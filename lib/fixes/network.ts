import { workloadOf } from "../cluster/pods";
import type { Connection, Party } from "../cluster/network-policy";
import type { ClusterView } from "../cluster/view";
import { refOf, type Pod, type Service } from "../model/objects";
import type { Fix } from "../model/report";
import { freeName, lastingLabels } from "./naming";
import { ownerNotes } from "./ownership";
import { create, fix, mergePatch, remove } from "./steps";
import { asCode } from "../text";

function alone(ip: string): string {
  return `${ip}/${ip.includes(":") ? 128 : 32}`;
}

/** A remote pod's address does not last, so only the port is named for it, as for an address that is not known. */
function peersFor(party: Party): object[] | undefined {
  if (party === "anyone" || !("pod" in party)) return undefined;
  const namespaceSelector = { matchLabels: { "kubernetes.io/metadata.name": party.pod.metadata.namespace } };
  return [{ namespaceSelector, podSelector: { matchLabels: lastingLabels(party.pod) } }];
}

/** Policies add up, so a new one opens these connections and leaves the others as they are. */
export function allowConnections(cluster: ClusterView, pod: Pod, connections: Connection[]): Fix {
  const { namespace } = pod.metadata;
  const isEgress = connections[0]?.direction === "Egress";
  const name = freeName(
    cluster,
    namespace,
    ["NetworkPolicy"],
    `${workloadOf(pod).name}-multicluster-${isEgress ? "out" : "in"}`,
  );
  const rules = connections.map(({ party, port, protocol }) => ({
    [isEgress ? "to" : "from"]: peersFor(party),
    ports: [{ protocol: "TCP", port }, ...(protocol ? [{ protocol, port }] : [])],
  }));
  const spec = {
    podSelector: { matchLabels: lastingLabels(pod) },
    policyTypes: [isEgress ? "Egress" : "Ingress"],
    [isEgress ? "egress" : "ingress"]: rules,
  };
  return fix(
    "Allow the connections with a NetworkPolicy",
    "Opens those ports. Where the other end is outside the cluster, the ports open to any address. Someone may have closed them on purpose.",
    [
      {
        steps: [
          create(cluster, "Add a NetworkPolicy next to the existing policies.", {
            apiVersion: "networking.k8s.io/v1",
            kind: "NetworkPolicy",
            metadata: { name, namespace },
            spec,
          }),
        ],
        undo: [remove(cluster, "Delete the NetworkPolicy.", { kind: "NetworkPolicy", namespace, name })],
      },
    ],
  );
}

export function widenSourceRanges(cluster: ClusterView, service: Service, addresses: string[], whose: string): Fix {
  const before = service.spec.loadBalancerSourceRanges;
  const ranges = (loadBalancerSourceRanges: readonly string[]): object => ({ spec: { loadBalancerSourceRanges } });
  return fix(
    `Open both gateway ports to ${asCode(whose)}`,
    "Lets those addresses reach the gateway. The gateway still requires mTLS.",
    [
      {
        steps: [
          mergePatch(
            cluster,
            `Add the nodes of ${asCode(whose)} to \`loadBalancerSourceRanges\`.`,
            service,
            ranges([...before, ...addresses.map(alone)]),
          ),
        ],
        undo: [mergePatch(cluster, "Restore the ranges.", service, ranges(before))],
        notes: ownerNotes(cluster, refOf(service), "add the nodes to `gateway.loadBalancerSourceRanges`"),
      },
    ],
    [`Traffic from ${asCode(whose)} comes from its nodes' own addresses. A wider range would also cover new nodes.`],
  );
}
