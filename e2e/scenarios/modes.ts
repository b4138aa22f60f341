// Healthy pairs in the modes and shapes beyond one plain gateway.
import { deployment, service, type Labels, type Manifest, type PortManifest } from "./manifest";
import { flatPair, loadBalancerPair, settled, westAndEast, type Pair } from "./pairs";

export const EXPORTED = { "mirror.linkerd.io/exported": "true" };
export const MEMBER = { "mirror.linkerd.io/federated": "member" };
const MIRRORED = { "mirror.linkerd.io/mirrored-service": "true" };
const OF_EAST = { ...MIRRORED, "mirror.linkerd.io/cluster-name": "east" };
const PORTS: PortManifest[] = [{ name: "http", port: 9898 }];

/** A federated Service with a member in each cluster. */
export function federatedPair(remote = "podinfo@east", pair = flatPair()): Pair {
  const annotations = {
    "multicluster.linkerd.io/remote-discovery": remote,
    "multicluster.linkerd.io/local-discovery": "podinfo",
  };
  pair.source
    .remove("Service", "podinfo-east")
    .withApp("test", "podinfo", structuredClone(PORTS))
    .add(
      service("test", "podinfo-federated", { ports: structuredClone(PORTS) }, { labels: { ...MIRRORED }, annotations }),
    );
  for (const cluster of [pair.source, pair.target]) cluster.find("Service", "podinfo").metadata.labels = { ...MEMBER };
  return settled(pair);
}

/** Each cluster exports podinfo, and mirrors the other's. */
export function twoWayPair(): Pair {
  const { source, target } = westAndEast({}, {});
  source.withApp("test", "podinfo", structuredClone(PORTS), true).withGateway("LoadBalancer", "198.51.100.20");
  target.withGateway("LoadBalancer", "203.0.113.10");
  const ports = { port: 4143, probePort: 4191 };
  source.linkTo(target, { ...ports, address: "203.0.113.10", apiServer: "https://192.168.111.6:6443" });
  target.linkTo(source, { ...ports, address: "198.51.100.20", apiServer: "https://192.168.111.15:6443" });
  return settled({ source, target });
}

function statefulPod(name: string, index: number, subdomain: string): Manifest {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: `${name}-${index}`,
      namespace: "test",
      labels: { app: name },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "StatefulSet", name, uid: name }],
    },
    spec: {
      hostname: `${name}-${index}`,
      subdomain,
      containers: [{ name: "app", image: "registry.example.com/store:1" }],
    },
    status: { phase: "Running", podIP: `10.52.1.${100 + index}`, conditions: [{ type: "Ready", status: "True" }] },
  };
}

function endpoints(name: string, addresses: object[]): Manifest {
  return {
    apiVersion: "v1",
    kind: "Endpoints",
    metadata: { name, namespace: "test" },
    subsets: [{ addresses, ports: PORTS }],
  };
}

export interface HeadlessOptions {
  /** False for the one mirror with a ClusterIP that a controller makes without headless mirroring. */
  perPod?: boolean;
  serviceName?: string;
}

/** A StatefulSet of two behind a headless export. The stand-in controllers know no StatefulSet, so do not settle it again. */
export function headlessPair(
  { perPod = true, serviceName = "store" }: HeadlessOptions = {},
  pair = loadBalancerPair(),
): Pair {
  const { source, target } = pair;
  const pods = [0, 1].map((index) => statefulPod("store", index, serviceName));
  const mirror = (name: string, clusterIP?: string, labels: Labels = {}): Manifest =>
    service("test", name, { clusterIP, ports: structuredClone(PORTS) }, { labels: { ...OF_EAST, ...labels } });
  const perPodMirrors = (perPod ? pods : []).map(({ metadata }) =>
    mirror(`${metadata.name}-east`, undefined, { "mirror.linkerd.io/headless-mirror-svc-name": "store-east" }),
  );
  source.add(mirror("store-east", perPod ? "None" : undefined), ...perPodMirrors).settle();
  if (perPod) {
    const records = perPodMirrors.map(({ spec }, index) => ({ ip: spec?.clusterIP, hostname: `store-${index}` }));
    source.remove("Endpoints", "store-east").add(endpoints("store-east", records));
  }
  const addresses = pods.map(({ metadata, status }) => ({
    ip: status?.podIP,
    hostname: serviceName === "store" ? metadata.name : undefined,
  }));
  const spec = { clusterIP: "None", selector: { app: "store" }, ports: structuredClone(PORTS) };
  target.add(...pods, service("test", "store", spec, { labels: { ...EXPORTED } }), endpoints("store", addresses));
  return pair;
}

export function httpRoute(
  apex: string,
  weights: Record<string, number | undefined>,
  group = "policy.linkerd.io/v1beta3",
): Manifest {
  const backendRefs = Object.entries(weights).map(([name, weight]) => ({ name, port: 9898, weight }));
  return {
    apiVersion: group,
    kind: "HTTPRoute",
    metadata: { name: `${apex}-split`, namespace: "test" },
    spec: { parentRefs: [{ group: "core", kind: "Service", name: apex, port: 9898 }], rules: [{ backendRefs }] },
  };
}

export function trafficSplit(apex: string, weights: Record<string, number | string>): Manifest {
  const backends = Object.entries(weights).map(([name, weight]) => ({ service: name, weight }));
  return {
    apiVersion: "split.smi-spec.io/v1alpha2",
    kind: "TrafficSplit",
    metadata: { name: `${apex}-split`, namespace: "test" },
    spec: { service: apex, backends },
  };
}

export function serviceProfile(apex: string, weights: Record<string, number>): Manifest {
  const fullName = (name: string): string => `${name}.test.svc.cluster.local`;
  const dstOverrides = Object.entries(weights).map(([name, weight]) => ({
    authority: `${fullName(name)}.:9898`,
    weight,
  }));
  return {
    apiVersion: "linkerd.io/v1alpha2",
    kind: "ServiceProfile",
    metadata: { name: fullName(apex), namespace: "test" },
    spec: { dstOverrides },
  };
}

/** Half the calls to a local Service go to the mirror. */
export function splitPair(
  split = httpRoute("podinfo", { podinfo: 50, "podinfo-east": 50 }),
  pair = loadBalancerPair(),
): Pair {
  pair.source.withApp("test", "podinfo", structuredClone(PORTS)).add(split).settle();
  return pair;
}

export function destination(): Manifest {
  const container = { name: "destination", image: "cr.l5d.io/linkerd/controller:edge-26.8.3" };
  return deployment("linkerd", "linkerd-destination", container, {
    labels: { "linkerd.io/control-plane-component": "destination" },
  });
}

export function networkPolicy(namespace: string, spec: Record<string, unknown>, name = "lockdown"): Manifest {
  return {
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    metadata: { name, namespace },
    spec: { podSelector: {}, ...spec },
  };
}

export const ENVOY_GATEWAY = "gateway.envoyproxy.io/gatewayclass-controller";

/** A Gateway of some implementation, with pods of its own and a route to the mirror. */
export function edgePair(
  controllerName = ENVOY_GATEWAY,
  { meshed = true, image = "envoyproxy/envoy:v1.35.0" } = {},
): Pair {
  const pair = loadBalancerPair();
  const apiVersion = "gateway.networking.k8s.io/v1";
  const labels =
    controllerName === ENVOY_GATEWAY
      ? {
          "gateway.envoyproxy.io/owning-gateway-name": "public",
          "gateway.envoyproxy.io/owning-gateway-namespace": "edge",
        }
      : { "gateway.networking.k8s.io/gateway-name": "public" };
  const route = {
    parentRefs: [{ name: "public", namespace: "edge" }],
    rules: [{ backendRefs: [{ name: "podinfo-east", port: 9898 }] }],
  };
  pair.source.add(
    deployment("edge", "proxy", { name: "proxy", image }, { labels, meshed }),
    { apiVersion, kind: "GatewayClass", metadata: { name: "edge" }, spec: { controllerName } },
    {
      apiVersion,
      kind: "Gateway",
      metadata: { name: "public", namespace: "edge" },
      spec: { gatewayClassName: "edge" },
    },
    { apiVersion, kind: "HTTPRoute", metadata: { name: "shop", namespace: "test" }, spec: route },
  );
  return settled(pair);
}
