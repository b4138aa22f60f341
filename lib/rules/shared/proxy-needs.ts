// The connections without which a meshed pod reaches no mirror, wherever that leads.
import { endpointsOf } from "../../cluster/endpoints";
import { blockingPolicies, type Connection, type Party } from "../../cluster/network-policy";
import { selectedPods } from "../../cluster/pods";
import { targetPortOf } from "../../cluster/services";
import { ClusterView } from "../../cluster/view";
import { present } from "../../collections";
import { destinationOf, identityServiceOf, meshOf } from "../../linkerd/mesh";
import { hasChange, POLICY_CONTROLLER_ADDED } from "../../linkerd/version";
import { memoize } from "../../memo";
import type { Pod } from "../../model/objects";
import { listed } from "../../text";

const PORTS = { identity: 8080, destination: 8086, policy: 8090 };
const DNS_PORT = 53;
/** OpenShift's DNS pods listen here, behind port 53 of their Service. */
const OPENSHIFT_DNS_PORT = 5353;

export const CONTROL_PLANE_PORTS = listed(Object.values(PORTS));

/** The ports of the control plane that a proxy dials, each with a pod that listens there if one was read. */
export const controlPlaneListeners = memoize((cluster: ClusterView): { port: number; pod: Pod | undefined }[] => {
  const [destination] = destinationOf(cluster).pods;
  const hasPolicy = hasChange(meshOf(cluster)?.version, POLICY_CONTROLLER_ADDED) !== false;
  return [
    { port: PORTS.identity, pod: identityServiceOf(cluster).pods[0] },
    { port: PORTS.destination, pod: destination },
    ...(hasPolicy ? [{ port: PORTS.policy, pod: destination }] : []),
  ];
});

const dnsServicesOf = memoize((cluster: ClusterView) =>
  ["kube-system", "openshift-dns"]
    .flatMap((namespace) => cluster.inNamespace("Service", namespace))
    .flatMap((service) =>
      service.spec.ports
        .filter(({ port, protocol }) => port === DNS_PORT && protocol === "UDP")
        .map((port) => ({ service, port })),
    ),
);

/** The ways to look a name up, of which one must be open. A policy sees the pods' port, not the Service's. */
const lookupsIn = memoize((cluster: ClusterView): Connection[] => {
  const lookup = (port: number, party: Party): Connection => ({ direction: "Egress", party, port, protocol: "UDP" });
  const servers = dnsServicesOf(cluster).map(({ service, port }) => {
    const [pod] = selectedPods(cluster, service);
    const number = targetPortOf(port, pod?.spec) ?? endpointsOf(cluster, service)?.ports[0];
    return number === undefined ? undefined : { pod, number };
  });
  if (servers.length === 0 || !servers.every(present))
    return [DNS_PORT, OPENSHIFT_DNS_PORT].map((port) => lookup(port, "anyone"));
  // A rule that names an address may be for a cache on the node.
  return servers.flatMap(({ pod, number }) =>
    pod ? [lookup(number, { pod }), lookup(number, { ip: undefined })] : [lookup(number, "anyone")],
  );
});

/** A proxy that only takes calls never asks for a destination. */
export function proxyNeeds(cluster: ClusterView, pod: Pod, role: "calls" | "is called" = "calls"): Connection[] {
  const lookups = lookupsIn(cluster);
  const lookup = lookups.find((one) => blockingPolicies(cluster, pod, one).length === 0) ?? lookups[0];
  const toControlPlane = controlPlaneListeners(cluster)
    .filter(({ port }) => role === "calls" || port !== PORTS.destination)
    .map(({ port, pod: listener }): Connection => ({
      direction: "Egress",
      party: listener ? { pod: listener } : "anyone",
      port,
    }));
  return [...toControlPlane, lookup].filter(present);
}
