// Pairs of linked clusters. They are constructed, not recorded; the two reports are rebuilt from their public descriptions.
import { MULTICLUSTER, SampleCluster, type ClusterOptions } from "./cluster";
import { deployment, service, type Manifest } from "./manifest";

export interface Pair {
  source: SampleCluster;
  target: SampleCluster;
}

export const TUNNEL_TOKEN = "sample-tunnel-token";
export const GATEWAY_HOST = `linkerd-gateway.${MULTICLUSTER}.svc.cluster.local`;
const FORK = "ghcr.io/cubed-it/inlets:4.0.0";

function pair(source: ClusterOptions, target: ClusterOptions): Pair {
  const ports = [
    { name: "http", port: 9898 },
    { name: "grpc", port: 9999 },
  ];
  return {
    source: new SampleCluster(source).withApp("test", "frontend", [{ name: "http", port: 8080 }]),
    target: new SampleCluster(target).withApp("test", "podinfo", ports, true),
  };
}

export function settled({ source, target }: Pair): Pair {
  return { source: source.settle(), target: target.settle() };
}

type Overrides = Partial<ClusterOptions>;

export function westAndEast(west: Overrides, east: Overrides): Pair {
  return pair(
    { name: "west", nodes: ["192.168.111.15", "192.168.111.14"], ...west },
    { name: "east", nodes: ["192.168.111.6", "192.168.111.10"], pods: "10.52", services: "10.53", ...east },
  );
}

export function loadBalancerPair(west: Overrides = {}, east: Overrides = {}): Pair {
  const { source, target } = westAndEast(west, east);
  target.withGateway("LoadBalancer", "203.0.113.10");
  source.linkTo(target, {
    address: "203.0.113.10",
    port: 4143,
    probePort: 4191,
    apiServer: "https://192.168.111.6:6443",
  });
  return settled({ source, target });
}

/** A Link with no gateway, whose mirror leads straight to the target's pods. */
export function flatPair(east: Overrides = {}, west: Overrides = {}): Pair {
  const { source, target } = westAndEast(west, east);
  source.linkTo(target, { address: "", port: 0, probePort: 4191, apiServer: "https://192.168.111.6:6443" });
  const { selector, ...spec } = source.remove("Service", "probe-east").find("Link", "east").spec ?? {};
  source.find("Link", "east").spec = { ...spec, gatewayIdentity: undefined, remoteDiscoverySelector: selector };
  Object.assign(source.find("Service", "podinfo-east").metadata.labels ?? {}, {
    "multicluster.linkerd.io/remote-discovery": "east",
  });
  return settled({ source, target });
}

export function nodePortPair(west: Overrides = {}, east: Overrides = {}): Pair {
  const { source, target } = westAndEast(west, east);
  target.withGateway("NodePort");
  source.linkTo(target, {
    address: "192.168.111.6",
    port: 31500,
    probePort: 31501,
    apiServer: "https://192.168.111.6:6443",
  });
  return settled({ source, target });
}

/** linkerd2 issue 6983: the gateway is alive and calls get 502, because clusterNetworks covers only the pods. */
export function nodePortReport(): Pair {
  const version = "edge-21.8.4";
  return nodePortPair(
    { version, pods: "11.1", services: "11.2", clusterNetworks: "11.1.0.0/16" },
    { version, pods: "12.1", services: "12.2", clusterNetworks: "12.0.0.0/8" },
  );
}

function hcloudAndHome(): Pair {
  const version = "edge-23.2.2";
  const clusters = pair(
    { name: "hcloud", nodes: ["10.0.0.101", "10.0.0.102"], version },
    { name: "home", nodes: ["192.168.1.20", "192.168.1.21"], version },
  );
  clusters.target.withGateway("ClusterIP");
  return clusters;
}

const CONTROL_INGRESS: Manifest = {
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: { name: "linkerd-tunnel", namespace: "inlets" },
  spec: {
    rules: [
      {
        host: "tunnel.example.com",
        http: {
          paths: [
            {
              path: "/",
              pathType: "Prefix",
              backend: { service: { name: "linkerd-tunnel-control", port: { number: 8123 } } },
            },
          ],
        },
      },
    ],
  },
};

function inletsInCluster(isMended: boolean): Pair {
  const { source, target } = hcloudAndHome();
  const selector = { app: "linkerd-tunnel" };
  const address = "linkerd-tunnel-data.inlets.svc.cluster.local";
  const [port, probePort] = isMended ? [6143, 6191] : [4143, 4191];
  const probeUpstream = isMended ? `tcp:6191=${GATEWAY_HOST}:4191` : `http://${GATEWAY_HOST}:4191`;
  source.add(
    deployment("inlets", "linkerd-tunnel", {
      name: "inlets",
      image: FORK,
      args: ["server", `--port=${isMended ? 8000 : 6191}`, "--control-port=8123", "--token-from=/etc/inlets/token"],
    }),
    service("inlets", "linkerd-tunnel-control", { selector, ports: [{ name: "control-plane", port: 8123 }] }),
    service("inlets", "linkerd-tunnel-data", {
      selector,
      clusterIP: isMended ? "None" : undefined,
      ports: [
        { name: "kube", port: 6443, targetPort: 6443 },
        { name: "proxy", port, targetPort: 6143 },
        { name: "admin", port: probePort, targetPort: 6191 },
      ],
    }),
    structuredClone(CONTROL_INGRESS),
  );
  const upstreams = [
    probeUpstream,
    `tcp:6143=${GATEWAY_HOST}:4143`,
    "tcp:6443=kubernetes.default.svc.cluster.local:443",
  ];
  target.add(
    deployment(
      "inlets",
      "linkerd-tunnel-client",
      {
        name: "inlets",
        image: FORK,
        args: [
          "client",
          "--url=wss://tunnel.example.com",
          "--token",
          TUNNEL_TOKEN,
          "--strict-forwarding=false",
          `--upstream=${upstreams.join(",")}`,
        ],
      },
      { annotations: isMended ? { "config.linkerd.io/skip-outbound-ports": "4143,4191" } : {} },
    ),
  );
  source.linkTo(target, { address, port, probePort, apiServer: `https://${address}:6443` });
  return settled({ source, target });
}

/** The tunnel of issue 10593 as it should be: a headless Service, raw TCP, and a client that skips its sidecar. */
export function inletsPair(): Pair {
  return inletsInCluster(true);
}

/** linkerd2 issue 10593: a ClusterIP address, a meshed client and an HTTP probe port, behind an ExternalName. */
export function inletsReport({ externalName = true } = {}): Pair {
  const clusters = inletsInCluster(false);
  if (externalName) {
    const probe = clusters.source.find("Service", "probe-gateway-home");
    probe.spec = {
      type: "ExternalName",
      externalName: "linkerd-tunnel-data.inlets.svc.cluster.local",
      ports: probe.spec?.ports,
    };
  }
  return clusters;
}

/** inlets Pro with its server on a machine outside both clusters. */
export function inletsProPair(): Pair {
  const { source, target } = hcloudAndHome();
  const address = "198.51.100.7";
  const command = [
    "inlets-pro",
    "tcp",
    "client",
    `--url=wss://${address}:8123`,
    `--upstream=${GATEWAY_HOST}`,
    "--ports=4143,4191",
    `--license=${TUNNEL_TOKEN}`,
  ];
  target.add(
    deployment(
      "inlets",
      "gateway-tunnel",
      { name: "inlets", image: "ghcr.io/inlets/inlets-pro:0.9.40", command },
      { meshed: false },
    ),
  );
  source.linkTo(target, { address, port: 4143, probePort: 4191, apiServer: "https://192.168.1.20:6443" });
  return settled({ source, target });
}
