// STAND-INS for a company's proxies. Whatever name is asked for, they lead to one port on loopback.
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type Server, type Socket } from "node:net";
import { once } from "node:events";

function splice(client: Socket, port: number): void {
  const server = connect(port, "127.0.0.1");
  for (const [one, other] of [
    [client, server],
    [server, client],
  ])
    one.on("error", () => other.destroy()).pipe(other);
}

export function connectProxy(port: number, asked: string[]): Server {
  return createHttpServer().on("connect", ({ url }, client: Socket) => {
    asked.push(url.split(":")[0]);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    splice(client, port);
  });
}

/** It takes only host names, as RFC 1928 writes them. */
export function socksProxy(port: number, asked: string[]): Server {
  const serve = async (client: Socket): Promise<void> => {
    await once(client, "data");
    client.write(Buffer.from([5, 0]));
    const [request] = await once(client, "data");
    asked.push(request.subarray(5, 5 + request[4]).toString());
    client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    splice(client, port);
  };
  return createServer((client) => void serve(client).catch(() => client.destroy()));
}
