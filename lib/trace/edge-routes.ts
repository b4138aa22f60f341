// The routes by which a Gateway leads calls from outside to a Service, and the pods that serve that Gateway.
import { isLive } from "../cluster/pods";
import { ClusterView, objectSearch } from "../cluster/view";
import { groupBy, NONE, unique, uniqueBy } from "../collections";
import { memoize } from "../memo";
import { ENVOY_GATEWAY_GROUP } from "../model/foreign-keys";
import type { ObjectOf, Pod, Service } from "../model/objects";
import { qualifiedName, type ObjectRef } from "../model/qualified-name";
import { isService, ROUTES, type RouteObject } from "./splits";

export interface EdgeRoute {
  route: RouteObject;
  gateway: ObjectRef;
  /** Of the implementation, as the route's status has it. */
  controllerName: string | undefined;
}

function parentsOf(route: RouteObject): EdgeRoute[] {
  const home = route.metadata.namespace;
  const parents = route.spec.parentRefs.filter(({ kind = "Gateway" }) => kind === "Gateway");
  return uniqueBy(parents, ({ namespace = home, name }) => `${namespace}/${name}`).flatMap(
    ({ namespace = home, name }) => {
      const statuses = (route.status?.parents ?? []).filter(
        ({ parentRef }) => parentRef.name === name && (parentRef.namespace ?? home) === namespace,
      );
      const isRefused =
        statuses.length > 0 &&
        statuses.every(({ conditions }) =>
          conditions.some(({ type, status }) => type === "Accepted" && status === "False"),
        );
      const gateway = { kind: "Gateway", namespace, name };
      return isRefused ? [] : [{ route, gateway, controllerName: statuses[0]?.controllerName }];
    },
  );
}

const byBackend = memoize((cluster: ClusterView) =>
  groupBy(
    ROUTES.flatMap((kind) => cluster.all(kind)).flatMap((route) => {
      const backends = route.spec.rules
        .flatMap(({ backendRefs }) => backendRefs)
        .filter((backend) => isService(backend, "Service") && backend.weight !== 0)
        .map(({ namespace = route.metadata.namespace, name }) => `${namespace}/${name}`);
      return parentsOf(route).flatMap((edge) => unique(backends).map((backend) => ({ edge, backend })));
    }),
    ({ backend }) => backend,
  ),
);

export function edgeRoutesInto(cluster: ClusterView, service: Service): EdgeRoute[] {
  const index = byBackend(cluster);
  return index.size === 0 ? NONE : (index.get(qualifiedName(service)) ?? []).map(({ edge }) => edge);
}

export function gatewayClassOf(cluster: ClusterView, { gateway }: EdgeRoute): ObjectOf<"GatewayClass"> | undefined {
  const className = cluster.get("Gateway", gateway.namespace, gateway.name)?.spec.gatewayClassName;
  return cluster.get("GatewayClass", "", className ?? "");
}

const GATEWAY_NAME = "gateway.networking.k8s.io/gateway-name";
const ENVOY_OWNER = `${ENVOY_GATEWAY_GROUP}/owning-gateway`;

const gatewayPods = objectSearch("Pod", (pods) =>
  pods.filter((pod) => {
    const { labels = {} } = pod.metadata;
    return (
      isLive(pod) && (GATEWAY_NAME in labels || `${ENVOY_OWNER}-name` in labels || `${ENVOY_OWNER}class` in labels)
    );
  }),
);

/** The pods that an implementation made for this Gateway. Others serve all their Gateways from one workload. */
export function podsOfGateway(cluster: ClusterView, edge: EdgeRoute): Pod[] {
  const { namespace, name } = edge.gateway;
  const className = cluster.get("Gateway", namespace, name)?.spec.gatewayClassName;
  return gatewayPods(cluster).filter(
    ({ metadata: { labels = {}, namespace: home } }) =>
      (labels[GATEWAY_NAME] === name && home === namespace) ||
      (labels[`${ENVOY_OWNER}-name`] === name && labels[`${ENVOY_OWNER}-namespace`] === namespace) ||
      (className !== undefined && labels[`${ENVOY_OWNER}class`] === className),
  );
}

export function isEnvoyGatewayPod({ metadata: { labels = {} } }: Pod): boolean {
  return Object.keys(labels).some((key) => key.startsWith(ENVOY_OWNER));
}
