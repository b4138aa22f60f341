// Whether Envoy Gateway dials a route's backends by their ClusterIP.
import { present } from "../collections";
import type { ObjectOf } from "../model/objects";
import type { ObjectRef } from "../model/qualified-name";
import { ClusterView } from "./view";

export interface EnvoyRouting {
  /** Undefined when an object that could say so was not read. */
  dialsClusterIp: boolean | undefined;
  /** The object that decides, or would. Undefined when the Gateway has no EnvoyProxy. */
  holder: ObjectOf<"EnvoyProxy" | "BackendTrafficPolicy"> | undefined;
  /** The Gateway's own, or else its class's. */
  proxy: ObjectOf<"EnvoyProxy"> | undefined;
}

/** Labels are not compared, so a policy that picks its targets by label may be for any of that kind. */
function policiesFor(cluster: ClusterView, { kind, namespace, name }: ObjectRef): ObjectOf<"BackendTrafficPolicy">[] {
  return cluster
    .inNamespace("BackendTrafficPolicy", namespace)
    .filter(
      ({ spec: { routingType, targetRef, targetRefs, targetSelectors } }) =>
        routingType !== undefined &&
        ([targetRef, ...targetRefs].some((one) => one?.kind === kind && one.name === name) ||
          (routingType === "Service" && targetSelectors.some((one) => one.kind === kind))),
    );
}

/** A policy on the route outranks one on the Gateway, then come the Gateway's EnvoyProxy and its class's. */
export function envoyRouting(cluster: ClusterView, route: ObjectRef, gatewayRef: ObjectRef): EnvoyRouting {
  const gateway = cluster.get("Gateway", gatewayRef.namespace, gatewayRef.name);
  const gatewayClass = cluster.get("GatewayClass", "", gateway?.spec.gatewayClassName ?? "");
  const named = [gateway?.spec.infrastructure?.parametersRef, gatewayClass?.spec.parametersRef]
    .filter(present)
    .filter(({ kind }) => kind === "EnvoyProxy")
    .map(({ namespace = gatewayRef.namespace, name }) => cluster.get("EnvoyProxy", namespace, name));
  const proxies = named.filter(present);
  const deciding = [...policiesFor(cluster, route), ...policiesFor(cluster, gatewayRef), ...proxies].find(
    ({ spec }) => spec.routingType !== undefined,
  );
  // A dump lacks the kind where the cluster has no such policy.
  const isRefused =
    cluster.snapshot.reads.BackendTrafficPolicy?.state !== "not-in-dump" && !cluster.hasRead("BackendTrafficPolicy");
  const isAllRead = !!gatewayClass && named.every(present) && !isRefused;
  return {
    dialsClusterIp: deciding ? deciding.spec.routingType === "Service" : isAllRead ? false : undefined,
    holder: deciding ?? proxies[0],
    proxy: proxies[0],
  };
}
