// The families of a proxy's metrics that are read, and what each series is about.
import { present } from "../collections";
import type { CounterFilter } from "../model/traffic";
import { canonicalHost } from "../net/ip";

export type Labels = Partial<Record<string, string>>;

export interface Series {
  family: Family;
  labels: Labels;
  value: number;
}

/**
 * Which labels say what a series is about. `endpoint` families count both directions, and name an outbound call's
 * destination in several ways.
 */
export const FAMILIES = {
  request_total: "endpoint",
  response_total: "endpoint",
  response_latency_ms_sum: "endpoint",
  response_latency_ms_count: "endpoint",
  tcp_open_total: "endpoint",
  tcp_read_bytes_total: "endpoint",
  route_response_total: "profile",
  outbound_http_route_request_statuses_total: "parent",
  outbound_grpc_route_request_statuses_total: "parent",
  outbound_tcp_route_open_total: "parent",
  outbound_tcp_route_close_total: "parent",
  outbound_http_route_backend_response_statuses_total: "backend",
  outbound_grpc_route_backend_response_statuses_total: "backend",
  outbound_http_route_backend_response_frame_size_bytes_count: "backend",
  outbound_http_balancer_endpoints: "backend",
  outbound_tcp_balancer_endpoints: "backend",
  outbound_http_errors_total: "nothing",
  inbound_http_authz_allow_total: "inbound",
  inbound_tcp_authz_allow_total: "inbound",
  inbound_http_authz_deny_total: "inbound",
  inbound_tcp_authz_deny_total: "inbound",
  inbound_http_route_not_found_total: "inbound",
  inbound_http_local_ratelimit_total: "inbound",
  inbound_http_errors_total: "inbound",
  inbound_http_response_frame_size_bytes_count: "inbound",
} as const;

export type Family = keyof typeof FAMILIES;

export function isGauge(family: Family): boolean {
  return family.endsWith("_balancer_endpoints");
}

/** That no body came back is news too. */
export function countsAtZero(family: Family): boolean {
  return isGauge(family) || family.endsWith("_frame_size_bytes_count");
}

export type Subject =
  | { direction: "outbound"; service: string; port: number }
  | { direction: "inbound"; port: number; client: string | undefined }
  | { direction: "any" };

export function socketOf(address = ""): { host: string; port: number } {
  const [, host = address, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  return { host: canonicalHost(host), port: Number(port ?? 0) };
}

/** From [HOST.]NAME.NAMESPACE.svc.DOMAIN:PORT. */
function serviceIn(authority = ""): string | undefined {
  const labels = authority.split(".");
  const end = labels.indexOf("svc", 2);
  return end < 0 ? undefined : `${labels[end - 1] ?? ""}/${labels[end - 2] ?? ""}`;
}

export function serviceOf(labels: Labels, role: "parent" | "backend"): string {
  return `${labels[`${role}_namespace`] ?? ""}/${labels[`${role}_name`] ?? ""}`;
}

/**
 * Behind a gateway `dst_service` is the mirror. On a flat network it is the Service in the other cluster, and only
 * `authority` has the mirror. A proxy that found no Service has only the address that was dialled.
 */
function endpointSubject(labels: Labels, filter: CounterFilter): Subject | undefined {
  const { authority, dst_namespace: namespace, dst_service: name, target_addr: address } = labels;
  const labelled = name && `${namespace ?? ""}/${name}`;
  const dialled = socketOf(address);
  const byAddress = filter.mirrorsByClusterIp.get(dialled.host);
  const service = [labels.dst_target_cluster ? labelled : undefined, serviceIn(authority), labelled, byAddress]
    .filter(present)
    .find((one) => filter.mirrors.has(one) || filter.exports?.has(one));
  const port = socketOf(authority).port || (byAddress ? dialled.port : 0);
  return service === undefined ? undefined : { direction: "outbound", service, port };
}

/** A call from another proxy arrives on port 4143, and `srv_port` has the port that it was for. */
function inboundSubject(labels: Labels, { inbound }: CounterFilter): Subject | undefined {
  const port = Number(labels.srv_port ?? labels.parent_port ?? socketOf(labels.target_addr).port);
  const client = labels.client_id || undefined;
  const isWanted = inbound?.ports.has(port) && (client === undefined || (inbound.clients?.has(client) ?? true));
  return isWanted ? { direction: "inbound", port, client } : undefined;
}

/** Undefined for a series that is not about a mirror. */
export function subjectOf({ family, labels }: Omit<Series, "value">, filter: CounterFilter): Subject | undefined {
  const outbound = (service = "", port: number, isApexWanted: boolean): Subject | undefined =>
    filter.mirrors.has(service) || filter.exports?.has(service) || (isApexWanted && filter.apexes.has(service))
      ? { direction: "outbound", service, port: port || 0 }
      : undefined;
  switch (FAMILIES[family]) {
    case "endpoint":
      if (labels.direction === "outbound") return endpointSubject(labels, filter);
      return family.startsWith("response_") && labels.client_id ? inboundSubject(labels, filter) : undefined;
    case "profile":
      return labels.direction === "outbound"
        ? outbound(serviceIn(labels.dst), socketOf(labels.dst).port, !labels.status_code)
        : undefined;
    case "parent":
      return outbound(serviceOf(labels, "parent"), Number(labels.parent_port), !!labels.error);
    case "backend":
      return outbound(serviceOf(labels, "backend"), Number(labels.backend_port), false);
    case "inbound":
      return inboundSubject(labels, filter);
    case "nothing":
      return { direction: "any" };
  }
}
