import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { join } from "node:path";
import { canonicalHost } from "@/lib/net/ip";
import type { Engine } from "../engine";
import { errorCode, errorMessage, InputError } from "../input-error";
import { thisMachine } from "../probes/origin";
import { refusal, SECURITY_HEADERS } from "./guard";
import { shareEngine } from "./shared-engine";

export interface ListenOptions {
  host: string;
  port: number;
  allowHost: string[];
}

async function nextHandler(packageRoot: string): Promise<RequestListener> {
  if (!existsSync(join(packageRoot, ".next", "BUILD_ID")))
    throw new InputError("The dashboard is not built. Run npm run build.");
  Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  const app = next({ dir: packageRoot, dev: false, quiet: true });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => void handle(request, response).catch(() => response.destroy());
}

export async function serveDashboard(
  engine: Engine,
  packageRoot: string,
  { host, port, allowHost }: ListenOptions,
): Promise<Server> {
  shareEngine(engine);
  const handle = await nextHandler(packageRoot);
  const allowedHosts = [host, ...allowHost, ...thisMachine().addresses].map(canonicalHost);
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    const refused = refusal(request, allowedHosts);
    if (refused) response.writeHead(refused.status, { "Content-Type": "text/plain" }).end(`${refused.text}\n`);
    else handle(request, response);
  });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const trouble = errorCode(error) === "EADDRINUSE" ? "that port is in use" : errorMessage(error);
    throw new InputError(`Cannot listen on ${host} port ${port}: ${trouble}. Choose another with --host or --port.`);
  }
  return server;
}
