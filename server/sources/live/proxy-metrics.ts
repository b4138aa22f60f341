// A proxy's metrics, through the API server.
import type { Pod } from "@/lib/model/objects";
import { checkMetricsStatus, getMetrics } from "../../get-metrics";
import { MetricsRefusal, type MetricsRequest } from "../../source";
import type { ApiClient } from "./api-client";
import { ReadError } from "./read-error";

async function throughPodProxy(
  client: ApiClient,
  { metadata }: Pod,
  { port, signal }: MetricsRequest,
): Promise<AsyncIterable<Buffer>> {
  const [namespace, name] = [metadata.namespace, metadata.name].map(encodeURIComponent);
  let [status, isStatusObject] = [0, false];
  const chunks = client.read(`/api/v1/namespaces/${namespace}/pods/${name}:${port}/proxy/metrics`, {
    signal,
    // The status may be the pod's, and then says nothing of our credentials.
    accepts: (given, headers) => {
      [status, isStatusObject] = [given, headers["content-type"] === "application/json"];
      return true;
    },
  });
  const first = await chunks.next();
  if (status !== 200) await chunks.return(undefined);
  if (status === 403 && isStatusObject) throw new MetricsRefusal("api-server", "pod-proxy");
  checkMetricsStatus(status);
  return (async function* (): AsyncGenerator<Buffer> {
    try {
      if (!first.done) yield first.value;
      yield* chunks;
    } finally {
      await chunks.return(undefined);
    }
  })();
}

async function throughPortForward(
  client: ApiClient,
  { metadata }: Pod,
  { port, signal }: MetricsRequest,
): Promise<AsyncIterable<Buffer>> {
  const { portForward } = await import("./port-forward");
  const stream = await portForward(client, metadata.namespace, metadata.name, port, signal).catch((error: unknown) => {
    throw error instanceof ReadError && error.state === "forbidden"
      ? new MetricsRefusal("api-server", "port-forward")
      : error;
  });
  return getMetrics({ host: "localhost", port, signal, createConnection: () => stream });
}

export function openMetrics(client: ApiClient, pod: Pod, request: MetricsRequest): Promise<AsyncIterable<Buffer>> {
  return (request.way === "pod-proxy" ? throughPodProxy : throughPortForward)(client, pod, request);
}
