// Next.js, which answers every request that the server does not answer itself.
import { existsSync } from "node:fs";
import { createServer, type RequestListener, type Server } from "node:http";
import { join } from "node:path";
import { InputError } from "../input-error";

/** Only the bundle that `npm run dev` makes defines this, so nothing can turn it on in a release. */
export const IS_DEV_BUILD = (import.meta as { isDevBuild?: true }).isDevBuild === true;

export async function pagesHandler(packageRoot: string, server: Server, hostname: string): Promise<RequestListener> {
  if (!IS_DEV_BUILD && !existsSync(join(packageRoot, ".next", "BUILD_ID")))
    throw new InputError("The dashboard is not built. Run npm run build.");
  Object.assign(process.env, { NODE_ENV: IS_DEV_BUILD ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { default: next } = await import("next");
  // Next.js takes over the WebSocket requests of its server, which skip the guard. Only hot reload needs them, so
  // otherwise it gets a server that never listens.
  const options = IS_DEV_BUILD ? { httpServer: server, hostname } : { httpServer: createServer(), quiet: true };
  const app = next({ dir: packageRoot, dev: IS_DEV_BUILD, ...options });
  await app.prepare();
  const handle = app.getRequestHandler();
  return (request, response) => void handle(request, response).catch(() => response.destroy());
}
