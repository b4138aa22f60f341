// The healthy ways in which west can be linked to east. A scenario starts from one of them.
import { MULTICLUSTER } from "../scenarios/cluster";
import { service, type ContainerManifest, type Manifest, type ServiceSpec } from "../scenarios/manifest";
import { GATEWAY_HOST } from "../scenarios/pairs";
import { IMAGES } from "./images";
import { workload } from "./objects";

export const WEST_NODE = "192.168.111.15";
export const EAST_NODES = ["192.168.111.6", "192.168.111.7", "192.168.111.8"];
export const BALANCER = "192.168.111.100";
export const BALANCER_NAME = "gateway.east.test";
export const DATA_NODE_PORT = 31500;
export const PROBE_NODE_PORT = 31501;
export const CONTROL_NODE_PORT = 30123;

export interface Setup {
  link: { address: string; port: number; probePort: number; failureThreshold?: number };
  west?: Manifest[];
  east: Manifest[];
}

function gatewayService(type: string, status?: Manifest["status"]): Manifest {
  const nodePort = (port: number): object => (type === "ClusterIP" ? {} : { nodePort: port });
  const ports = [
    { name: "mc-gateway", port: 4143, ...nodePort(DATA_NODE_PORT) },
    { name: "mc-probe", port: 4191, ...nodePort(PROBE_NODE_PORT) },
  ];
  const annotations = { "mirror.linkerd.io/multicluster-gateway": "true" };
  return {
    ...service(MULTICLUSTER, "linkerd-gateway", { type, selector: { app: "linkerd-gateway" }, ports }, { annotations }),
    status,
  };
}

export function nodePort(addresses = EAST_NODES.slice(0, 1)): Setup {
  return {
    link: { address: addresses.join(","), port: DATA_NODE_PORT, probePort: PROBE_NODE_PORT },
    east: [gatewayService("NodePort")],
  };
}

export function loadBalancer(address = BALANCER): Setup {
  const status = { loadBalancer: { ingress: [{ ip: BALANCER, ipMode: "Proxy" }] } };
  return { link: { address, port: 4143, probePort: 4191 }, east: [gatewayService("LoadBalancer", status)] };
}

export const UPSTREAMS = { data: `tcp:6143=${GATEWAY_HOST}:4143`, probe: `tcp:6191=${GATEWAY_HOST}:4191` };

/** An inlets server hosted in west, and its client in east. */
export function tunnel({ upstreams = Object.values(UPSTREAMS), httpPort = 8000, headless = true } = {}): Setup {
  const end = (name: string, ...args: string[]): Manifest =>
    workload("inlets", name, { name: "inlets", image: IMAGES.tunnel.name, args } satisfies ContainerManifest);
  const selector = { app: "tunnel" };
  const [port, probePort] = headless ? [6143, 6191] : [4143, 4191];
  const data: ServiceSpec = {
    selector,
    clusterIP: headless ? "None" : undefined,
    ports: [
      { name: "data", port, targetPort: 6143 },
      { name: "probe", port: probePort, targetPort: 6191 },
    ],
  };
  return {
    link: { address: "tunnel-data.inlets.svc.cluster.local", port, probePort },
    west: [
      end("tunnel", "server", `--port=${httpPort}`, "--control-port=8123"),
      service("inlets", "tunnel-data", data),
      service("inlets", "tunnel-control", {
        type: "NodePort",
        // The stand-in opens a connection for each call, where inlets has one for all.
        sessionAffinity: "ClientIP",
        selector,
        ports: [{ port: 8123, nodePort: CONTROL_NODE_PORT }],
      }),
    ],
    east: [
      gatewayService("ClusterIP"),
      end(
        "tunnel-client",
        "client",
        `--url=ws://${WEST_NODE}:${CONTROL_NODE_PORT}`,
        "--insecure",
        "--token=lab-tunnel-token",
        "--strict-forwarding=false",
        `--upstream=${upstreams.join(",")}`,
      ),
    ],
  };
}

export const SETUPS = { nodeport: nodePort, loadbalancer: loadBalancer, tunnel };
