// A STAND-IN for inlets, with the flags of its tcp: fork and a protocol of its own. As with inlets, a tcp: port
// listens only while a client claims it, and the HTTP port always does.
import { createServer as createHttpServer, request } from "node:http";
import { connect, createServer, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { onFirstLine, splice } from "./splice";

const SILENCE_MS = 2000;
const { positionals, values } = parseArgs({ strict: false });

/** Both ends write a line twice a second, so that either notices when the other is gone. */
function keepAlive(control: Socket): void {
  const heartbeat = setInterval(() => control.write("\n"), SILENCE_MS / 4);
  const silence = setTimeout(() => control.destroy(), SILENCE_MS);
  control.on("data", () => silence.refresh()).resume();
  control.on("error", () => undefined).on("close", () => clearInterval(heartbeat));
}

function server(): void {
  const waiting = new Map<string, (socket: Socket) => void>();
  let client: Socket | undefined;
  let lastId = 0;
  const dialBack = (control: Socket, upstream: string, use: (socket: Socket) => void): void => {
    waiting.set(String(++lastId), use);
    control.write(`${lastId} ${upstream}\n`);
  };

  createServer((socket) =>
    onFirstLine(socket, ([kind, ...rest]) => {
      if (kind === "data") return waiting.get(rest[0])?.(socket);
      if (kind !== "client") return socket.destroy();
      client?.destroy();
      keepAlive((client = socket));
      for (const port of rest.filter((upstream) => upstream !== "http")) {
        const listener = createServer((caller) => dialBack(socket, port, (tunnel) => splice(caller, tunnel)));
        listener.on("connection", (caller) => caller.on("error", () => undefined));
        listener.on("error", () => socket.destroy()).listen(Number(port));
        socket.on("close", () => listener.close());
      }
    }),
  ).listen(Number(values["control-port"]));

  createHttpServer(({ url: path }, response) => {
    if (!client || client.destroyed) return response.writeHead(503).end();
    dialBack(client, "http", (tunnel) => {
      request({ path, createConnection: () => tunnel.resume() }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode)),
      )
        .on("error", () => response.writeHead(502).end())
        .end();
    });
  }).listen(Number(values.port));
}

/** Keeps trying rather than exit, as inlets Pro does, so its pod stays Ready while it is disconnected. */
function client(): void {
  const { hostname, port } = new URL(String(values.url));
  const upstreams = new Map(
    String(values.upstream)
      .split(",")
      .map((item) => {
        const [, listen = "http", target] = /^(?:tcp:(\d+)=)?(?:http:\/\/)?(.*)$/.exec(item);
        return [listen, target.split(":")];
      }),
  );
  const control = connect(Number(port), hostname);
  control.write(`client ${[...upstreams.keys()].join(" ")}\n`);
  keepAlive(control);
  control.on("close", () => {
    console.log(`Not connected to ${values.url}; trying again.`);
    setTimeout(client, 500);
  });
  createInterface({ input: control })
    .on("error", () => undefined)
    .on("line", (line) => {
      const [id, upstream] = line.split(" ");
      if (!id) return;
      const [host, upstreamPort] = upstreams.get(upstream) ?? ["127.0.0.1", "1"];
      const tunnel = connect(Number(port), hostname);
      tunnel.write(`data ${id}\n`);
      splice(tunnel, connect(Number(upstreamPort), host));
    });
}

if (positionals[0] === "server") server();
else client();
