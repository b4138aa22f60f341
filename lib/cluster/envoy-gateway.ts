// Whether Envoy Gateway dials a route's backends by their ClusterIP.
import { present } from "../collections";
import type { ClusterObject, ObjectOf } from "../model/objects";
import type { ObjectRef } from "../model/qualified-name";
import { matches } from "./selectors";
import { ClusterView } from "./view";

export interface EnvoyRouting {
  /** Undefined when an object that could say so was not read. */
  dialsClusterIp: boolean | undefined;
  /** The object that decides, or would. Undefined when the Gateway has no EnvoyProxy. */
  holder: ObjectOf<"EnvoyProxy" | "BackendTrafficPolicy"> | undefined;
  /** The Gateway's own, or else its class's. */
  proxy: ObjectOf<"EnvoyProxy"> | undefined;
}

function policiesFor(cluster: ClusterView, target: ClusterObject | undefined): ObjectOf<"BackendTrafficPolicy">[] {
  if (!target) return [];
  const { namespace, name, labels } = target.metadata;
  return cluster
    .inNamespace("BackendTrafficPolicy", namespace)
    .filter(
      ({ spec: { targetRef, targetRefs, targetSelectors } }) =>
        [targetRef, ...targetRefs].some((one) => one?.kind === target.kind && one.name === name) ||
        targetSelectors.some((one) => one.kind === target.kind && matches(one, labels)),
    );
}

/** The EnvoyProxies that count for a Gateway, the most specific first. One that was not read is undefined. */
function proxiesOf(
  cluster: ClusterView,
  gateway: ObjectOf<"Gateway">,
  gatewayClass: ObjectOf<"GatewayClass"> | undefined,
): (ObjectOf<"EnvoyProxy"> | undefined)[] {
  const [own = [], ofClass = []] = [gateway.spec.infrastructure?.parametersRef, gatewayClass?.spec.parametersRef].map(
    (ref) =>
      ref?.kind === "EnvoyProxy"
        ? [cluster.get("EnvoyProxy", ref.namespace ?? gateway.metadata.namespace, ref.name)]
        : [],
  );
  if (own.length === 0 || ofClass[0]?.spec.mergeGateways) return ofClass;
  return (own[0]?.spec.mergeType ?? "Replace") === "Replace" ? own : [...own, ...ofClass];
}

/** A policy on the route outranks one on the Gateway, and then come the EnvoyProxies. */
export function envoyRouting(cluster: ClusterView, route: ClusterObject, gatewayRef: ObjectRef): EnvoyRouting {
  const gateway = cluster.get("Gateway", gatewayRef.namespace, gatewayRef.name);
  const gatewayClass = cluster.get("GatewayClass", "", gateway?.spec.gatewayClassName ?? "");
  const proxies = gateway ? proxiesOf(cluster, gateway, gatewayClass) : [];
  const deciding = [...policiesFor(cluster, route), ...policiesFor(cluster, gateway), ...proxies].find(
    (one) => one?.spec.routingType !== undefined,
  );
  // A dump lacks the kind where the cluster has no such policy.
  const isRefused =
    cluster.snapshot.reads.BackendTrafficPolicy?.state !== "not-in-dump" && !cluster.hasRead("BackendTrafficPolicy");
  const isAllRead = !!gatewayClass && proxies.every(present) && !isRefused;
  return {
    dialsClusterIp: deciding ? deciding.spec.routingType === "Service" : isAllRead ? false : undefined,
    holder: deciding ?? proxies[0],
    proxy: proxies[0],
  };
}
