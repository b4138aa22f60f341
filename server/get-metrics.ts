// The one request that a proxy's admin port ever gets.
import { get, type IncomingMessage, type RequestOptions } from "node:http";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { MetricsRefusal } from "./source";

export function checkMetricsStatus(status: number): void {
  if (status === 403) throw new MetricsRefusal("proxy");
  if (status !== 200) throw new Error(`the pod answers with status ${status}`);
}

export async function getMetrics(
  options: Pick<RequestOptions, "host" | "port" | "agent" | "signal" | "createConnection">,
): Promise<AsyncIterable<Buffer>> {
  const headers = { "accept-encoding": "gzip", "user-agent": "mirrorpath", connection: "close" };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    get({ ...options, path: "/metrics", headers }, resolve).on("error", reject),
  );
  if (response.statusCode !== 200) response.destroy();
  checkMetricsStatus(response.statusCode ?? 0);
  return response.headers["content-encoding"] === "gzip"
    ? pipeline(response, createGunzip(), () => undefined)
    : response;
}
