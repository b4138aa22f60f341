import { only, present, unique } from "../collections";
import { memoize } from "../memo";
import { selectedPods } from "../cluster/pods";
import { targetPortOf, tcpPorts } from "../cluster/services";
import { objectSearch, type ClusterView } from "../cluster/view";
import type { Pod, Service, ServicePort } from "../model/objects";
import * as keys from "../model/linkerd-keys";
import { proxyEnv, proxyIdentity, proxyOf } from "./proxy";

export type GatewayLane = "traffic" | "probe";

export interface Gateway {
  cluster: ClusterView;
  service: Service;
  pods: Pod[];
  /** Matched by name, because a swapped pair holds two numbers that both exist. */
  ports: Record<GatewayLane, ServicePort | undefined>;
}

export function isGatewayPod(pod: Pod): boolean {
  return pod.metadata.annotations?.[keys.ENABLE_GATEWAY] === "true" || !!proxyEnv(pod, keys.GATEWAY_SUFFIXES_ENV);
}

function hasChartMarks({ metadata, spec }: Service): boolean {
  return (
    metadata.annotations?.[keys.MULTICLUSTER_GATEWAY] === "true" ||
    spec.ports.some(({ name }) => name === keys.DATA_PORT_NAME)
  );
}

function describe(cluster: ClusterView, service: Service): Gateway {
  const pods = selectedPods(cluster, service);
  const find = (name: string, podPort: number): ServicePort | undefined =>
    tcpPorts(service).find((port) => port.name === name) ??
    tcpPorts(service).find((port) => targetPortOf(port, pods[0]?.spec) === podPort);
  return {
    cluster,
    service,
    pods,
    ports: {
      traffic: find(keys.DATA_PORT_NAME, keys.PROXY_INBOUND_PORT),
      probe: find(keys.PROBE_PORT_NAME, keys.PROXY_ADMIN_PORT),
    },
  };
}

const gatewayPodsOf = objectSearch("Pod", (pods) => pods.filter(isGatewayPod));
const markedAmong = memoize((services: readonly Service[]) => services.filter(hasChartMarks));

/** The chart's gateway Services, and hand-made ones that select a gateway pod. */
export const gatewaysOf = memoize((cluster: ClusterView): Gateway[] => {
  const namespaces = new Set(gatewayPodsOf(cluster).map(({ metadata }) => metadata.namespace));
  return cluster
    .byNamespace("Service")
    .flatMap((services) => (namespaces.has(services[0]?.metadata.namespace ?? "") ? services : markedAmong(services)))
    .filter(({ metadata }) => metadata.labels?.[keys.MIRRORED_SERVICE] !== "true")
    .map((service) => describe(cluster, service))
    .filter(({ service, pods }) =>
      // A tunnel's data Service often borrows the port names, but it selects no gateway pod.
      pods.length === 0
        ? hasChartMarks(service)
        : pods.some(isGatewayPod) || service.metadata.annotations?.[keys.MULTICLUSTER_GATEWAY] === "true",
    );
});

export function gatewayBehind(cluster: ClusterView, service: Service): Gateway | undefined {
  return gatewaysOf(cluster).find((gateway) => gateway.service === service);
}

export function gatewayPodPort(gateway: Gateway, lane: GatewayLane): number | undefined {
  const port = gateway.ports[lane];
  return port && targetPortOf(port, gateway.pods[0]?.spec);
}

/** The name in the gateway pods' certificates. The Service's annotation is built from chart values, and can be wrong. */
export function gatewayIdentityOf({ pods }: Gateway): string | undefined {
  return only(unique(pods.map(proxyIdentity).filter(present)));
}

/** The port on which the gateway's proxy serves a lane. */
export function proxyPort({ pods: [pod] }: Gateway, lane: GatewayLane): number {
  const [name, usual] =
    lane === "traffic" ? ["linkerd-proxy", keys.PROXY_INBOUND_PORT] : ["linkerd-admin", keys.PROXY_ADMIN_PORT];
  return (pod && proxyOf(pod)?.ports.find((port) => port.name === name)?.containerPort) ?? usual;
}
