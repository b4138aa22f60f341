// Reads real traffic's rates per mirror from a Prometheus that scrapes Linkerd's proxies.
import * as z from "zod";
import { groupBy } from "@/lib/collections";
import type { Traffic } from "@/lib/model/metrics";

const TIMEOUT_MS = 5000;
/** Room for some 80,000 series. */
const LARGEST_REPLY = 16 * 2 ** 20;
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

async function jsonOf({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > LARGEST_REPLY) break;
      chunks.push(chunk);
    }
  } catch {
    throw new Error("its answer does not arrive whole");
  }
  if (size > LARGEST_REPLY) throw new Error(`its answer is longer than ${LARGEST_REPLY / 2 ** 20} MiB`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** Its errors never quote the URL, which may hold a password. */
export async function readTraffic(cluster: string, prometheus: URL, timeoutMs = TIMEOUT_MS): Promise<Traffic[]> {
  const url = new URL(`${prometheus.pathname.replace(/\/$/, "")}/api/v1/query`, prometheus.origin);
  url.searchParams.set("query", QUERY);
  const credentials =
    prometheus.username && `${decodeURIComponent(prometheus.username)}:${decodeURIComponent(prometheus.password)}`;
  const headers: Record<string, string> = credentials
    ? { Authorization: `Basic ${Buffer.from(credentials).toString("base64")}` }
    : {};
  const response = await fetch(url, { headers, redirect: "error", signal: AbortSignal.timeout(timeoutMs) }).catch(
    () => {
      throw new Error("it cannot be reached");
    },
  );
  if (!response.ok) {
    await response.body?.cancel().catch(() => undefined);
    throw new Error(`it answers with status ${response.status}`);
  }
  const reply = replySchema.safeParse(await jsonOf(response));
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
