import { hostPort } from "@/lib/net/ports";
import type { EdgeKinds, Hop, HopKind, Lane } from "@/lib/model/report";

const HOP_NAMES: Record<HopKind, string> = {
  client: "Caller",
  mirror: "Mirror",
  endpoints: "Endpoints",
  loadbalancer: "LoadBalancer",
  nodeport: "NodePort",
  "tunnel-service": "Tunnel Service",
  "tunnel-server": "Tunnel server",
  ingress: "Ingress",
  "tunnel-client": "Tunnel client",
  relay: "Relay",
  external: "External",
  gateway: "Gateway",
  service: "Service",
  pods: "Pods",
};

/** On the side lanes the same kinds stand for other things. */
const SIDE_NAMES: Partial<Record<HopKind, string>> = {
  client: "Controller",
  mirror: "Probe Service",
  service: "API server",
};

export function hopName(kind: HopKind, lane: Lane): string {
  return (lane === "traffic" ? undefined : SIDE_NAMES[kind]) ?? HOP_NAMES[kind];
}

export function edgeName({ lane, from, to }: EdgeKinds): string {
  return `${hopName(from, lane)} → ${hopName(to, lane)}`;
}

export function socketText({ address, port }: Hop["in"]): string {
  return address === null && port === null ? "" : hostPort(address ?? "", port ?? undefined);
}
