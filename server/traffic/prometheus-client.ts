// Asks a Prometheus one query.
import * as z from "zod";
import type { Series } from "@/lib/ingest/proxy-series";

const TIMEOUT_MS = 3800;
/** Room for some 80,000 series. */
const LARGEST_REPLY = 16 * 2 ** 20;

const VIZ_HINT = "; linkerd-viz's Prometheus does this until a policy authorizes mirrorpath";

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

/** Once garbage has been collected, fetch no longer passes its signal on to the body, so the body gets it too. */
async function jsonOf({ body }: Response, signal: AbortSignal): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of (body?.pipeThrough(new TransformStream(), { signal }) ??
      []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > LARGEST_REPLY) break;
      chunks.push(chunk);
    }
  } catch {
    throw new Error("its answer is incomplete");
  }
  if (size > LARGEST_REPLY) throw new Error(`its answer is longer than ${LARGEST_REPLY / 2 ** 20} MiB`);
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

/** Its errors never quote the URL, which may hold a password. */
export async function askPrometheus(
  prometheus: URL,
  query: string,
  timeoutMs = TIMEOUT_MS,
): Promise<Omit<Series, "family">[]> {
  const url = new URL(`${prometheus.pathname.replace(/\/$/, "")}/api/v1/query`, prometheus.origin);
  url.searchParams.set("query", query);
  const credentials =
    prometheus.username && `${decodeURIComponent(prometheus.username)}:${decodeURIComponent(prometheus.password)}`;
  const headers: Record<string, string> = credentials
    ? { Authorization: `Basic ${Buffer.from(credentials).toString("base64")}` }
    : {};
  const signal = AbortSignal.timeout(timeoutMs);
  const response = await fetch(url, { headers, redirect: "error", signal }).catch(() => {
    throw new Error("it cannot be reached");
  });
  if (!response.ok) {
    await response.body?.cancel().catch(() => undefined);
    throw new Error(`it answers with status ${response.status}${response.status === 403 ? VIZ_HINT : ""}`);
  }
  const reply = replySchema.safeParse(await jsonOf(response, signal));
  if (!reply.success) throw new Error("it does not answer as Prometheus");
  return reply.data.data.result
    .filter(({ value: [, value] }) => Number.isFinite(value) && value >= 0)
    .map(({ metric, value: [, value] }) => ({ labels: metric, value }));
}
