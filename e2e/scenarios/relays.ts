// Pairs linked through uplink, the inlets operator and other relays. They are written from each product's documentation.
import { GATEWAY_IDENTITY, MULTICLUSTER, SampleCluster } from "./cluster";
import { deployment, service, type ContainerManifest, type Labels, type Manifest, type PortManifest } from "./manifest";
import { GATEWAY_HOST, type Pair } from "./pairs";

/** Stands wherever a relay's setup holds a secret. */
export const RELAY_SECRET = "sample-relay-secret";
export const PUBLIC_IP = "198.51.100.7";
const RELAYS = "relays";

const LANES = [
  { name: "data", listen: 6143, port: 4143 },
  { name: "probe", listen: 6191, port: 4191 },
];
type Lane = (typeof LANES)[number];
const RELAY_PORTS = LANES.map(({ name, listen }) => ({ name, port: listen }));

interface Setup {
  source?: Manifest[];
  target?: Manifest[];
  address?: string;
  ports?: [data: number, probe: number];
  /** What the gateway's Service has beyond a ClusterIP. */
  gateway?: (gateway: Manifest) => void;
}

function linked({
  source: near = [],
  target: far = [],
  address = PUBLIC_IP,
  ports = [6143, 6191],
  gateway,
}: Setup): Pair {
  const http = [{ name: "http", port: 9898 }];
  const source = new SampleCluster({ name: "west", nodes: ["192.168.111.15"] }).withApp("test", "frontend", http);
  const target = new SampleCluster({ name: "east", nodes: ["192.168.111.6"], pods: "10.52", services: "10.53" });
  target
    .withApp("test", "podinfo", http, true)
    .withGateway("ClusterIP")
    .add(...far);
  gateway?.(target.find("Service", "linkerd-gateway"));
  source
    .add(...near)
    .linkTo(target, { address, port: ports[0], probePort: ports[1], apiServer: "https://192.168.111.6:6443" });
  return { source: source.settle({ [address]: ["203.0.113.99"] }), target: target.settle() };
}

function object(apiVersion: string, kind: string, namespace: string, name: string, fields: object): Manifest {
  return { apiVersion, kind, metadata: { name, namespace }, ...fields };
}

interface PodOptions {
  namespace?: string;
  labels?: Labels;
  /** Files for a ConfigMap of the workload's name, which is mounted at /etc/relay. */
  files?: Labels;
}

function workload(
  name: string,
  containers: ContainerManifest[],
  { namespace = RELAYS, labels, files }: PodOptions = {},
): Manifest[] {
  const mounted = containers.map((one) => ({
    ...one,
    ...(files && { volumeMounts: [{ name: "config", mountPath: "/etc/relay" }] }),
  }));
  const made = deployment(namespace, name, { name, image: "" }, { meshed: false, labels });
  const { template } = made.spec as { template: { spec: object } };
  Object.assign(
    template.spec,
    { containers: mounted },
    files && { volumes: [{ name: "config", configMap: { name } }] },
  );
  return [made, ...(files ? [object("v1", "ConfigMap", namespace, name, { data: files })] : [])];
}

function single(name: string, image: string, args: string[], options?: PodOptions): Manifest[] {
  return workload(name, [{ name, image, args, env: [{ name: "AUTH", value: RELAY_SECRET }] }], options);
}

function balancer(name: string, ports: PortManifest[] = RELAY_PORTS, ip = PUBLIC_IP): Manifest {
  const made = service(RELAYS, name, { type: "LoadBalancer", selector: { app: name }, ports: structuredClone(ports) });
  return { ...made, status: { loadBalancer: { ingress: [{ ip }] } } };
}

/** The Service by which a Link dials pods in its own cluster. */
function headless(app: string, namespace = RELAYS): Manifest {
  return service(namespace, "to-east", { clusterIP: "None", selector: { app }, ports: structuredClone(RELAY_PORTS) });
}

const HEADLESS_NAME = `to-east.${RELAYS}.svc.cluster.local`;

function publish(gateway: Manifest, spec: object, ingress: object[]): void {
  Object.assign(gateway.spec ?? {}, { type: "LoadBalancer" }, spec);
  gateway.status = { loadBalancer: { ingress } };
}

function uplinkTunnel(name: string, tcpPorts: number[]): Manifest[] {
  const ports = [8123, 8000, 8001, ...tcpPorts].map((port) => ({ name: `port-${port}`, port }));
  return [
    object("uplink.inlets.dev/v1alpha1", "Tunnel", "tunnels", name, {
      spec: { tcpPorts, tokenRef: { name: RELAY_SECRET } },
    }),
    ...single(name, "registry.example.com/uplink-server:1", [`--token=${RELAY_SECRET}`], { namespace: "tunnels" }),
    service("tunnels", name, { selector: { app: name }, ports }),
  ];
}

function uplinkClient(name: string, tunnel: string, upstreams: string[]): Manifest[] {
  const args = ["uplink", "client", `--url=wss://uplink.example.com/tunnels/${tunnel}`, `--token=${RELAY_SECRET}`];
  return single(name, "ghcr.io/inlets/inlets-pro:0.9.40", [...args, ...upstreams.map((one) => `--upstream=${one}`)]);
}

/** Two Tunnels behind one router. The other one carries a database on the same port number. */
export function uplinkPair(): Pair {
  const backend = { service: { name: "client-router", port: { number: 8080 } } };
  const rules = [{ host: "uplink.example.com", http: { paths: [{ path: "/", pathType: "Prefix", backend }] } }];
  return linked({
    source: [
      ...single("client-router", "registry.example.com/uplink-router:1", [], { namespace: "inlets" }),
      service("inlets", "client-router", { selector: { app: "client-router" }, ports: [{ port: 8080 }] }),
      object("networking.k8s.io/v1", "Ingress", "inlets", "client-router", { spec: { rules } }),
      ...uplinkTunnel("database", [6143]),
      ...uplinkTunnel("east", [6143, 6191]),
      headless("east", "tunnels"),
    ],
    target: [
      ...uplinkClient("database-client", "database", ["6143=podinfo.test:9898"]),
      ...uplinkClient(
        "gateway-client",
        "east",
        LANES.map(({ listen, port }) => `${listen}=${GATEWAY_HOST}:${port}`),
      ),
    ],
    address: "to-east.tunnels.svc.cluster.local",
  });
}

export function operatorPair(): Pair {
  const name = "linkerd-gateway-tunnel";
  const args = [
    "tcp",
    "client",
    `--url=wss://${PUBLIC_IP}:8123/connect`,
    "--upstream=linkerd-gateway",
    "--ports=4143,4191",
  ];
  const client = { name: "inlets-client", image: "ghcr.io/inlets/inlets-pro:0.9.40", command: ["inlets-pro"], args };
  return linked({
    target: [
      object("operator.inlets.dev/v1alpha1", "Tunnel", MULTICLUSTER, name, {
        spec: { serviceRef: { name: "linkerd-gateway", namespace: MULTICLUSTER }, authToken: RELAY_SECRET },
        status: { hostStatus: "active", hostIP: PUBLIC_IP, clientDeploymentRef: { name: `${name}-client` } },
      }),
      ...workload(`${name}-client`, [client], { namespace: MULTICLUSTER }),
    ],
    ports: [4143, 4191],
    gateway: (gateway) => publish(gateway, { externalIPs: [PUBLIC_IP] }, [{ ip: PUBLIC_IP }]),
  });
}

/** The server is on a machine outside both clusters. */
export function frpPair(): Pair {
  const proxies = LANES.map(
    ({ name, listen, port }) =>
      `[[proxies]]\nname = "${name}"\ntype = "tcp"\nlocalIP = "${GATEWAY_HOST}"\nlocalPort = ${port}\nremotePort = ${listen}\n`,
  );
  const files = { "frpc.toml": [`serverAddr = "${PUBLIC_IP}"\nauth.token = "${RELAY_SECRET}"\n`, ...proxies].join("") };
  return linked({ target: single("frpc", "fatedier/frpc:v0.61.0", ["-c", "/etc/relay/frpc.toml"], { files }) });
}

/** The server is in the calling cluster. */
export function chiselPair(): Pair {
  const image = "jpillora/chisel:1.10";
  const remotes = LANES.map(({ listen, port }) => `R:${listen}:${GATEWAY_HOST}:${port}`);
  return linked({
    source: [
      ...single("chisel-server", image, ["server", "--key", RELAY_SECRET, "--port=8080", "--reverse"]),
      balancer("chisel-server", [{ port: 80, targetPort: 8080 }]),
      headless("chisel-server"),
    ],
    target: single("chisel-client", image, [
      "client",
      "--auth",
      `east:${RELAY_SECRET}`,
      `http://east:${RELAY_SECRET}@${PUBLIC_IP}`,
      ...remotes,
    ]),
    address: HEADLESS_NAME,
  });
}

export function ratholePair(): Pair {
  const end = (side: string, address: string, setting: (lane: Lane) => string): Manifest[] => {
    const services = LANES.map(
      (lane) => `[${side}.services.${lane.name}]\ntoken = "${RELAY_SECRET}"\n${setting(lane)}\n`,
    );
    const files = {
      "config.toml": [`[${side}]\n${address}\ndefault_token = "${RELAY_SECRET}"\n`, ...services].join(""),
    };
    return single(`rathole-${side}`, "rapiz1/rathole:v0.5.0", ["/etc/relay/config.toml"], { files });
  };
  return linked({
    source: [
      ...end("server", 'bind_addr = "0.0.0.0:2333"', ({ listen }) => `bind_addr = "0.0.0.0:${listen}"`),
      balancer("rathole-server", [{ port: 2333 }]),
      headless("rathole-server"),
    ],
    target: end("client", `remote_addr = "${PUBLIC_IP}:2333"`, ({ port }) => `local_addr = "${GATEWAY_HOST}:${port}"`),
    address: HEADLESS_NAME,
  });
}

function socat(upstream: (lane: Lane) => string): Manifest[] {
  const containers = LANES.map((lane) => ({
    name: lane.name,
    image: "alpine/socat:1.8.0.0",
    args: ["-d", `TCP-LISTEN:${lane.listen},fork,reuseaddr`, `TCP:${upstream(lane)}`],
    env: [{ name: "PASSWORD", value: RELAY_SECRET }],
  }));
  return workload("socat", containers);
}

export function socatPair(): Pair {
  return linked({ target: [...socat(({ port }) => `${GATEWAY_HOST}:${port}`), balancer("socat")] });
}

/** socat in the calling cluster leads to the gateway's own balancer. */
export function egressSocatPair(): Pair {
  return linked({
    source: [...socat(({ port }) => `${PUBLIC_IP}:${port}`), headless("socat")],
    address: HEADLESS_NAME,
    gateway: (gateway) => publish(gateway, {}, [{ ip: PUBLIC_IP }]),
  });
}

export function cloudflaredPair(): Pair {
  const image = "cloudflare/cloudflared:2025.8.1";
  const access = LANES.map(({ name, listen }) => ({
    name,
    image,
    args: [
      "access",
      "tcp",
      "--hostname",
      `${name}.example.com`,
      "--url",
      `0.0.0.0:${listen}`,
      "--service-token-secret",
      RELAY_SECRET,
    ],
  }));
  const rules = LANES.map(
    ({ name, port }) => `- hostname: ${name}.example.com\n  service: tcp://${GATEWAY_HOST}:${port}\n`,
  );
  const files = { "config.yaml": `tunnel: ${RELAY_SECRET}\ningress:\n${rules.join("")}- service: http_status:404\n` };
  return linked({
    source: [...workload("access", access), headless("access")],
    target: single("cloudflared", image, ["tunnel", "--config", "/etc/relay/config.yaml", "run", RELAY_SECRET], {
      files,
    }),
    address: HEADLESS_NAME,
  });
}

export function tailscalePair(): Pair {
  const name = "east-gateway.example.ts.net";
  const parent = "tailscale.com/parent-resource";
  const childOf = (namespace: string, of: string): Labels => ({
    [parent]: of,
    [`${parent}-ns`]: namespace,
    [`${parent}-type`]: "svc",
  });
  const proxy = (own: string, labels: Labels): Manifest[] => single(own, "tailscale/tailscale:v1.86.2", [], { labels });
  const made = headless("ts-egress");
  made.metadata.labels = childOf(RELAYS, "east");
  const egress = object("v1", "Service", RELAYS, "east", {
    spec: { type: "ExternalName", externalName: HEADLESS_NAME },
  });
  egress.metadata.annotations = { "tailscale.com/tailnet-fqdn": name };
  return linked({
    source: [egress, ...proxy("ts-egress", made.metadata.labels), made],
    target: proxy("ts-ingress", childOf(MULTICLUSTER, "linkerd-gateway")),
    address: HEADLESS_NAME,
    ports: [4143, 4191],
    gateway: (gateway) =>
      publish(gateway, { loadBalancerClass: "tailscale" }, [{ hostname: name }, { ip: "100.101.102.103" }]),
  });
}

export function ngrokPair(): Pair {
  const address = "5.tcp.ngrok.io";
  const endpoints = LANES.map(({ name, listen, port }) =>
    object("ngrok.k8s.ngrok.com/v1alpha1", "AgentEndpoint", RELAYS, name, {
      spec: {
        url: `tcp://${address}:${listen}`,
        upstream: { url: `tcp://${GATEWAY_HOST}:${port}` },
        trafficPolicy: { inline: RELAY_SECRET },
      },
    }),
  );
  const agent = single("ngrok-agent", "ngrok/ngrok-operator:0.19.0", [], {
    labels: { "app.kubernetes.io/component": "agent" },
  });
  return linked({ target: [...endpoints, ...agent], address });
}

function withTcpServices(name: string, image: string, args: string[], flag: string): Manifest[] {
  const data = Object.fromEntries(LANES.map(({ listen, port }) => [listen, `${MULTICLUSTER}/linkerd-gateway:${port}`]));
  return [
    ...single(name, image, [...args, `${flag}=$(POD_NAMESPACE)/tcp-services`]),
    object("v1", "ConfigMap", RELAYS, "tcp-services", {
      data: { ...data, 9898: "test/podinfo:9898", note: RELAY_SECRET },
    }),
    balancer(name),
  ];
}

function ingressNginx(): Manifest[] {
  const image = "registry.k8s.io/ingress-nginx/controller:v1.13.0";
  return withTcpServices("nginx", image, ["/nginx-ingress-controller"], "--tcp-services-configmap");
}

export function ingressNginxPair(): Pair {
  return linked({ target: ingressNginx() });
}

/** socat in the calling cluster leads to ingress-nginx in the target. */
export function chainedPair(): Pair {
  const source = [...socat(({ listen }) => `${PUBLIC_IP}:${listen}`), headless("socat")];
  return linked({ source, target: ingressNginx(), address: HEADLESS_NAME });
}

/** The data port comes from the ConfigMap, and the probe port from a TCP object. */
export function haproxyPair(): Pair {
  const target = withTcpServices("haproxy", "haproxytech/kubernetes-ingress:3.1", [], "--configmap-tcp-services");
  delete target.find(({ kind }) => kind === "ConfigMap")?.data?.["6191"];
  const spec = [
    { name: "probe", frontend: { binds: [{ port: 6191 }] }, service: { name: "linkerd-gateway", port: 4191 } },
  ];
  return linked({ target: [...target, object("ingress.v1.haproxy.org/v1", "TCP", MULTICLUSTER, "probe", { spec })] });
}

/** The data port is routed by its server name, and the probe port as plain TCP. */
export function traefikPair(): Pair {
  const args = [
    ...LANES.map(({ name, listen }) => `--entryPoints.${name}.address=:${listen}/tcp`),
    `--hub.token=${RELAY_SECRET}`,
  ];
  const routes = LANES.map(({ name, port }) =>
    object("traefik.io/v1alpha1", "IngressRouteTCP", MULTICLUSTER, name, {
      spec: {
        entryPoints: [name],
        routes: [
          {
            match: `HostSNI(\`${name === "data" ? GATEWAY_IDENTITY : "*"}\`)`,
            services: [{ name: "linkerd-gateway", port }],
          },
        ],
        ...(name === "data" && { tls: { passthrough: true } }),
      },
    }),
  );
  return linked({ target: [...single("traefik", "docker.io/traefik:v3.5", args), balancer("traefik"), ...routes] });
}

/** The data port has a TLSRoute, and the probe port a TCPRoute. */
export function gatewayApiPair(): Pair {
  const group = "gateway.networking.k8s.io";
  const allowedRoutes = { namespaces: { from: "All" } };
  const listeners = [
    { name: "data", port: 6143, protocol: "TLS", tls: { mode: "Passthrough" }, allowedRoutes },
    { name: "probe", port: 6191, protocol: "TCP", allowedRoutes },
  ];
  const routes = LANES.map(({ name, port }) =>
    object(`${group}/v1alpha2`, name === "data" ? "TLSRoute" : "TCPRoute", MULTICLUSTER, name, {
      spec: {
        parentRefs: [{ name: "edge", namespace: RELAYS, sectionName: name }],
        ...(name === "data" && { hostnames: [GATEWAY_IDENTITY] }),
        rules: [{ backendRefs: [{ name: "linkerd-gateway", port }] }],
      },
    }),
  );
  return linked({
    target: [
      object(`${group}/v1`, "Gateway", RELAYS, "edge", {
        spec: { gatewayClassName: "envoy", listeners },
        status: { addresses: [{ value: PUBLIC_IP }] },
      }),
      ...single("envoy", "envoyproxy/envoy:v1.35.0", [`--config-yaml=${RELAY_SECRET}`], {
        labels: { [`${group}/gateway-name`]: "edge" },
      }),
      balancer("envoy"),
      ...routes,
    ],
  });
}

/** Each is healthy, and can be followed from the Link to the gateway. */
export const RELAY_PAIRS: (() => Pair)[] = [
  uplinkPair,
  operatorPair,
  frpPair,
  chiselPair,
  ratholePair,
  socatPair,
  egressSocatPair,
  cloudflaredPair,
  tailscalePair,
  ngrokPair,
  ingressNginxPair,
  chainedPair,
  haproxyPair,
  traefikPair,
  gatewayApiPair,
];

function editText(value: unknown, from: string | RegExp, to: string): unknown {
  return JSON.parse(JSON.stringify(value), (_, item: unknown) =>
    typeof item === "string" ? item.replace(from, to) : item,
  );
}

/** Replaces text in every value of an object's spec or data. */
export function rewrite(cluster: SampleCluster, kind: string, name: string, from: string | RegExp, to: string): void {
  const found = cluster.find(kind, name);
  const field = found.data ? "data" : "spec";
  Object.assign(found, { [field]: editText(found[field], from, to) });
  cluster.settle();
}

/** The pair as Helm would render it: no pods, no nodes, no addresses that a cluster assigns, and no status. */
export function rendered(pair: Pair): Pair {
  for (const cluster of [pair.source, pair.target]) {
    cluster.remove("Pod").remove("Endpoints").remove("Node").remove("Lease");
    for (const manifest of cluster.objects) {
      delete manifest.status;
      if (manifest.spec?.clusterIP !== "None") delete manifest.spec?.clusterIP;
    }
  }
  return pair;
}
