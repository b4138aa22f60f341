import { workloadOf } from "../cluster/pods";
import type { Connection, Party } from "../cluster/network-policy";
import type { ClusterView } from "../cluster/view";
import { refOf, type Pod, type Service } from "../model/objects";
import type { Fix } from "../model/report";
import { freeName, lastingLabels } from "./naming";
import { ownerNotes } from "./ownership";
import { create, fix, mergePatch, remove } from "./steps";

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
    "Allow those connections with a NetworkPolicy",
    "Those ports open, to any address where the other end is outside the cluster. Someone may have shut them on purpose.",
    [
      {
        steps: [
          create(cluster, "Add a policy beside the others.", {
            apiVersion: "networking.k8s.io/v1",
            kind: "NetworkPolicy",
            metadata: { name, namespace },
            spec,
          }),
        ],
        undo: [remove(cluster, "Delete it again.", { kind: "NetworkPolicy", namespace, name })],
      },
    ],
  );
}

export function widenSourceRanges(cluster: ClusterView, service: Service, addresses: string[], whose: string): Fix {
  const before = service.spec.loadBalancerSourceRanges;
  const ranges = (loadBalancerSourceRanges: readonly string[]): object => ({ spec: { loadBalancerSourceRanges } });
  return fix(
    `Open both gateway ports to ${whose}`,
    "Those addresses can reach the gateway, which still demands mTLS.",
    [
      {
        steps: [
          mergePatch(
            cluster,
            "Add its nodes to loadBalancerSourceRanges.",
            service,
            ranges([...before, ...addresses.map(alone)]),
          ),
        ],
        undo: [mergePatch(cluster, "Put the ranges back.", service, ranges(before))],
        notes: ownerNotes(cluster, refOf(service), "add them to gateway.loadBalancerSourceRanges"),
      },
    ],
    [`That ${whose} goes out from its nodes' own addresses. A range that covers them would outlast new nodes.`],
  );
}
