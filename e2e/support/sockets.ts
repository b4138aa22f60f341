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

export async function freePort(): Promise<number> {
  const { port, close } = await listen(createServer());
  await close();
  return port;
}
