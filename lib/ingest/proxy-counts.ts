// Sums up how far a proxy's series rose, into the little that a snapshot keeps.
import { groupBy, present, sumOf, unique } from "../collections";
import {
  CUT_SHORT,
  NO_RESPONSE,
  UNANSWERED,
  type CounterFilter,
  type Latency,
  type ProxyCounts,
  type Refusal,
  type Sent,
  type Served,
} from "../model/traffic";
import { serviceOf, socketOf, subjectOf, type Family, type Labels, type Series } from "./proxy-series";

/** By their numbers. The newer families spell them out. */
const GRPC_STATUSES = (
  "OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS PERMISSION_DENIED " +
  "RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED"
).split(" ");

const BY_BACKEND: Family[] = [
  "outbound_http_route_backend_response_statuses_total",
  "outbound_grpc_route_backend_response_statuses_total",
];
const BY_ROUTE: Family[] = ["outbound_http_route_request_statuses_total", "outbound_grpc_route_request_statuses_total"];
const REFUSALS: Partial<Record<Family, Refusal["reason"]>> = {
  inbound_http_authz_deny_total: "denied",
  inbound_tcp_authz_deny_total: "denied",
  inbound_http_route_not_found_total: "no-route",
  inbound_http_local_ratelimit_total: "rate-limited",
};
/** So many more calls may be under way at one sample than at the other. */
const IN_FLIGHT = 2;

function of(all: readonly Series[], ...families: Family[]): Series[] {
  return all.filter(({ family }) => families.includes(family));
}

function total(series: Pick<Series, "value">[]): number {
  return Math.round(sumOf(series, ({ value }) => value));
}

function countsBy(series: Series[], keyOf: (labels: Labels) => string): Record<string, number> {
  const groups = groupBy(series, ({ labels }) => keyOf(labels));
  return Object.fromEntries([...groups].map(([key, same]) => [key, total(same)]));
}

function outcomeOf({
  status_code: code,
  http_status: status,
  grpc_status: grpc,
  error,
  classification,
}: Labels): string {
  const grpcCode = /^\d+$/.test(grpc ?? "") ? Number(grpc) : GRPC_STATUSES.indexOf(grpc ?? "");
  const written = [code, status].find((one) => /^\d{3}$/.test(one ?? ""));
  if (error) return written ? CUT_SHORT : NO_RESPONSE;
  if (grpcCode > 0) return `grpc ${grpcCode}`;
  return written ?? (grpcCode === 0 || classification === "success" ? "200" : NO_RESPONSE);
}

function latencyIn(all: Series[]): Latency | undefined {
  const count = total(of(all, "response_latency_ms_count"));
  return count > 0 ? { sumMs: total(of(all, "response_latency_ms_sum")), count } : undefined;
}

function framesIn(all: Series[]): number | undefined {
  const frames = all.filter(({ family }) => family.endsWith("_frame_size_bytes_count"));
  return frames.length > 0 ? total(frames) : undefined;
}

/** Several families count the same call. Only `response_total` sees a gRPC status on a route that is no GRPCRoute. */
function responsesIn(all: Series[]): Sent["responses"] {
  const routed = of(all, ...BY_BACKEND);
  const perEndpoint = of(all, "response_total");
  const answered =
    perEndpoint.length > 0 ? perEndpoint : routed.filter(({ labels }) => outcomeOf(labels) !== NO_RESPONSE);
  const described = answered.map(({ labels, value }) => ({
    value,
    outcome: outcomeOf(labels),
    address: labels.dst_pod && socketOf(labels.target_addr).host,
  }));
  return [...groupBy(described, ({ outcome, address }) => `${outcome} ${address ?? ""}`).values()].map((same) => ({
    outcome: same[0].outcome,
    address: same[0].address,
    count: total(same),
  }));
}

/** Each of these families misses some errors, so the highest count of each stands. */
function errorsIn(all: Series[]): Sent["errors"] {
  const highest = new Map<string, number>();
  for (const families of [BY_BACKEND, BY_ROUTE, ["route_response_total" as const]]) {
    const failed = of(all, ...families).filter(({ labels }) => outcomeOf(labels) === NO_RESPONSE);
    for (const [error, count] of Object.entries(countsBy(failed, ({ error = "" }) => error)))
      highest.set(error, Math.max(count, highest.get(error) ?? 0));
  }
  // Without the route families, a call whose client gives up is counted only as it begins.
  const unanswered = total(of(all, "request_total")) - total(of(all, "response_total")) - IN_FLIGHT;
  if (unanswered > 0 && of(all, ...BY_ROUTE).length === 0) highest.set(UNANSWERED, unanswered);
  return Object.fromEntries(highest);
}

function tcpIn(all: Series[]): Sent["tcp"] {
  const withPeer = (family: Family, peer: string): number =>
    total(of(all, family).filter(({ labels }) => labels.peer === peer));
  const tcp = {
    accepted: withPeer("tcp_open_total", "src"),
    opaque: total(of(all, "outbound_tcp_route_open_total")),
    closed: total(of(all, "outbound_tcp_route_close_total").filter(({ labels }) => !labels.error)),
    failed: total(of(all, "outbound_tcp_route_close_total").filter(({ labels }) => labels.error)),
    connected: withPeer("tcp_open_total", "dst"),
    receivedBytes: withPeer("tcp_read_bytes_total", "dst"),
  };
  return Object.values(tcp).some((value) => value > 0) ? tcp : undefined;
}

function endpointsIn(all: Series[]): Sent["endpoints"] {
  const gauges = of(all, "outbound_http_balancer_endpoints", "outbound_tcp_balancer_endpoints");
  const most = (state: string): number =>
    gauges.reduce((high, { labels, value }) => (labels.endpoint_state === state ? Math.max(high, value) : high), 0);
  return gauges.length > 0 ? { ready: most("ready"), pending: most("pending") } : undefined;
}

function sentOf(service: string, port: number, all: Series[]): Sent | undefined {
  const [responses, errors, tcp] = [responsesIn(all), errorsIn(all), tcpIn(all)];
  const isHttp = responses.length + Object.keys(errors).length > 0;
  // A route on the mirror itself can lead all its calls elsewhere.
  if (!isHttp && (!tcp || of(all, ...BY_ROUTE).length > 0)) return undefined;
  const parents = of(all, ...BY_BACKEND).map(({ labels }) => serviceOf(labels, "parent"));
  return {
    service,
    port,
    responses,
    errors,
    through: unique(parents).filter((parent) => parent !== service),
    latency: latencyIn(all),
    bodyFrames: framesIn(all),
    tcp: isHttp ? undefined : tcp,
    endpoints: endpointsIn(all),
  };
}

function refusalsIn(all: Series[]): Refusal[] {
  const refusals = all.flatMap(({ family, labels, value }) => {
    const reason = REFUSALS[family];
    const server = labels.srv_kind === "default" ? undefined : labels.srv_name;
    const route = labels.route_kind === "default" ? undefined : labels.route_name;
    return reason ? { reason, server, policy: labels.ratelimit_name ?? route, value } : [];
  });
  const groups = groupBy(refusals, ({ reason, server, policy }) => JSON.stringify([reason, server, policy]));
  return [...groups.values()].map((same) => {
    const [{ reason, server, policy }] = same;
    return { reason, server, policy, count: total(same) };
  });
}

function servedOf(port: number, client: string | undefined, all: Series[]): Served {
  return {
    port,
    client,
    admitted: total(of(all, "inbound_http_authz_allow_total", "inbound_tcp_authz_allow_total")),
    responses: countsBy(of(all, "response_total"), outcomeOf),
    refusals: refusalsIn(all),
    errors: countsBy(of(all, "inbound_http_errors_total"), ({ error = "" }) => error),
    latency: latencyIn(all),
    bodyFrames: framesIn(all),
  };
}

/** Takes each counter's rise, and each gauge's value. A series may come more than once. */
export function proxyCountsOf(rises: readonly Series[], filter: CounterFilter): ProxyCounts {
  const described = rises.flatMap((series) => {
    const subject = subjectOf(series, filter);
    return subject ? { series, subject } : [];
  });
  const groups = [...groupBy(described, ({ subject }) => JSON.stringify(subject)).values()].map((same) => ({
    subject: same[0].subject,
    all: same.map(({ series }) => series),
  }));
  const sent = groups
    .map(({ subject, all }) => subject.direction === "outbound" && sentOf(subject.service, subject.port, all))
    .filter(present);
  const served = groups
    .map(({ subject, all }) => subject.direction === "inbound" && servedOf(subject.port, subject.client, all))
    .filter(present);
  // A proxy with these families names the destination of every error.
  const namesDestinations = rises.some(({ family }) => /^(outbound_\w+_)?route_/.test(family));
  const otherErrors = namesDestinations || sent.length === 0 ? 0 : total(of(rises, "outbound_http_errors_total"));
  return { sent, served: served.some(({ client }) => client) ? served : [], otherErrors: otherErrors || undefined };
}
