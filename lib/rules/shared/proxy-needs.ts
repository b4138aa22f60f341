// The connections without which a meshed pod reaches no mirror, wherever that leads.
import { endpointsOf } from "../../cluster/endpoints";
import { blockingPolicies, type Connection } from "../../cluster/network-policy";
import { selectedPods } from "../../cluster/pods";
import { targetPortOf } from "../../cluster/services";
import { ClusterView } from "../../cluster/view";
import { present, unique } from "../../collections";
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

/** A policy sees the pods' port, not the Service's. */
const dnsPortsOf = memoize((cluster: ClusterView): number[] => {
  const ports = ["kube-system", "openshift-dns"]
    .flatMap((namespace) => cluster.inNamespace("Service", namespace))
    .flatMap((service) =>
      service.spec.ports
        .filter(({ port, protocol }) => port === DNS_PORT && protocol === "UDP")
        .map(
          (port) =>
            targetPortOf(port, selectedPods(cluster, service)[0]?.spec) ?? endpointsOf(cluster, service)?.ports[0],
        ),
    );
  return ports.length > 0 && ports.every(present) ? unique(ports) : [DNS_PORT, OPENSHIFT_DNS_PORT];
});

export function proxyNeeds(cluster: ClusterView, pod: Pod): Connection[] {
  const lookups = dnsPortsOf(cluster).map((port): Connection => ({
    direction: "Egress",
    party: "anyone",
    port,
    protocol: "UDP",
  }));
  const lookup = lookups.find((one) => blockingPolicies(cluster, pod, one).length === 0) ?? lookups[0];
  const toControlPlane = controlPlaneListeners(cluster).map(({ port, pod: listener }): Connection => ({
    direction: "Egress",
    party: listener ? { pod: listener } : "anyone",
    port,
  }));
  return [...toControlPlane, lookup].filter(present);
}
