// An inlets client or server, as it runs in a cluster.
import type { Operator } from "../../../linkerd/inlets-operator";
import type { Workload } from "../../../linkerd/workloads";
import type { Service, Subject } from "../../../model/objects";
import type { ClientConfig, ServerConfig } from "./config";

export interface Uplink {
  /** Only its name, where Tunnels were not read. */
  tunnel: Subject;
  service: Service;
  tcpPorts: number[];
}

export interface TunnelEnd<Config = ClientConfig | ServerConfig> extends Workload {
  containerName: string;
  /** The container's place in the workload's template, which has no injected sidecar. */
  containerIndex: number;
  config: Config;
  /** For a server that uplink's controller made. It reverts edits of the Deployment and its Service. */
  uplink?: Uplink;
  /** For a client that the inlets operator made, and rewrites. */
  operator?: Operator;
}

export type TunnelClient = TunnelEnd<ClientConfig>;
export type TunnelServer = TunnelEnd<ServerConfig>;
