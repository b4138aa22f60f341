// A STAND-IN for a proxy's metrics. Its families and labels are those that the mesh tier's real proxies write.
import { GATEWAY_IDENTITY } from "../scenarios/cluster";

export interface MirrorCounters {
  /** NAMESPACE/NAME */
  mirror: string;
  port?: number;
  /** Since the proxy started, by HTTP status. */
  statuses: Record<number, number>;
  failedFast?: number;
}

const LATENCY_BOUNDS = [
  1,
  2,
  3,
  4,
  5,
  10,
  20,
  30,
  40,
  50,
  100,
  200,
  300,
  400,
  500,
  1e3,
  2e3,
  3e3,
  4e3,
  5e3,
  1e4,
  2e4,
  3e4,
  "+Inf",
];

function linesOf({ mirror, port = 9898, statuses, failedFast = 0 }: MirrorCounters): string[] {
  const [namespace, name] = mirror.split("/");
  const endpoint = `direction="outbound",authority="${name}.${namespace}.svc.cluster.local:${port}",target_addr="203.0.113.10:4143",tls="true",server_id="${GATEWAY_IDENTITY}",dst_namespace="${namespace}",dst_service="${name}",dst_target_cluster="east"`;
  const route = `parent_group="core",parent_kind="Service",parent_namespace="${namespace}",parent_name="${name}",parent_port="${port}",route_kind="default",route_name="http"`;
  const answered = Object.entries(statuses).flatMap(([status, count]) => {
    const labels = `${endpoint},status_code="${status}"`;
    return [
      `response_total{${labels},classification="${Number(status) < 500 ? "success" : "failure"}",grpc_status="",error=""} ${count}`,
      ...LATENCY_BOUNDS.map(
        (bound) => `response_latency_ms_bucket{${labels},le="${bound}"} ${Number(bound) < 12 ? 0 : count}`,
      ),
      `response_latency_ms_count{${labels}} ${count}`,
      `response_latency_ms_sum{${labels}} ${count * 12}`,
      `outbound_http_route_request_statuses_total{${route},http_status="${status}",error=""} ${count}`,
    ];
  });
  return [
    ...answered,
    `outbound_http_route_request_statuses_total{${route},http_status="",error="LOAD_SHED"} ${failedFast}`,
  ];
}

export function proxyMetrics(counters: MirrorCounters[], startedAt = 1_790_000_000): string {
  return [
    "# TYPE response_total counter",
    `process_start_time_seconds ${startedAt}`,
    ...counters.flatMap(linesOf),
    "",
  ].join("\n");
}

/** Calls to other Services, which make up most of a proxy's metrics. */
export function unrelatedMetrics(bytes: number): string {
  let text = "";
  for (let index = 0; text.length < bytes; index++)
    text += `${linesOf({ mirror: `other/service-${index}`, statuses: { 200: 1000 + index } }).join("\n")}\n`;
  return text;
}
