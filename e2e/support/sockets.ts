import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:net";

export interface Listening {
  port: number;
  connections: () => number;
  /** How many of them are still open. */
  open: () => number;
  close: () => Promise<void>;
}

export async function listen(server: Server, host = "127.0.0.1", port = 0): Promise<Listening> {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket.on("error", () => undefined)));
  await once(server.listen(port, host), "listening");
  return {
    port: server.address().port,
    connections: () => sockets.length,
    open: () => sockets.filter(({ destroyed }) => !destroyed).length,
    close: async () => {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/**
 * Each Vitest worker has 1,000 ports of its own, below those that the system hands out. So no other test can take a
 * port before its server has started, or while that is down.
 */
let lastPort = 10_000 + 1000 * Number(process.env.VITEST_POOL_ID ?? 0) + randomInt(500);

export async function freePort(): Promise<number> {
  try {
    const { port, close } = await listen(createServer(), "127.0.0.1", ++lastPort);
    await close();
    return port;
  } catch (error) {
    if (error.code !== "EADDRINUSE") throw error;
    return freePort();
  }
}
