// Reads real traffic's rates per mirror from a Prometheus that scrapes Linkerd's proxies.
import * as z from "zod";
import { groupBy } from "@/lib/collections";
import type { Traffic } from "@/lib/model/metrics";

const TIMEOUT_MS = 5000;
const QUERY =
  'sum by (dst_namespace, dst_service, classification) (rate(response_total{direction="outbound", dst_target_cluster!=""}[1m]))';

const replySchema = z.object({
  data: z.object({
    result: z.array(
      z.object({
        metric: z.record(z.string(), z.string()),
        value: z.tuple([z.number(), z.string().transform(Number)]),
      }),
    ),
  }),
});

/** Its errors never quote the URL, which may hold a password. */
export async function readTraffic(cluster: string, prometheus: URL): Promise<Traffic[]> {
  const url = new URL(`${prometheus.pathname.replace(/\/$/, "")}/api/v1/query`, prometheus.origin);
  url.searchParams.set("query", QUERY);
  const credentials =
    prometheus.username && `${decodeURIComponent(prometheus.username)}:${decodeURIComponent(prometheus.password)}`;
  const headers: Record<string, string> = credentials
    ? { Authorization: `Basic ${Buffer.from(credentials).toString("base64")}` }
    : {};
  const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    () => {
      throw new Error("it cannot be reached");
    },
  );
  if (!response.ok) throw new Error(`it answers with status ${response.status}`);
  const reply = replySchema.safeParse(await response.json().catch(() => undefined));
  if (!reply.success) throw new Error("it does not answer as Prometheus");

  const samples = reply.data.data.result.filter(({ value }) => Number.isFinite(value[1]));
  const byMirror = groupBy(samples, ({ metric }) => `${metric.dst_namespace ?? ""}/${metric.dst_service ?? ""}`);
  return [...byMirror.values()].map((series) => {
    const sum = (some: typeof samples): number => some.reduce((total, { value }) => total + value[1], 0);
    const { dst_namespace: namespace = "", dst_service: name = "" } = series[0].metric;
    const requestsPerSecond = sum(series);
    const failures = sum(series.filter(({ metric }) => metric.classification === "failure"));
    return {
      cluster,
      namespace,
      name,
      requestsPerSecond,
      errorRatio: requestsPerSecond > 0 ? failures / requestsPerSecond : null,
      at: new Date().toISOString(),
    };
  });
}
