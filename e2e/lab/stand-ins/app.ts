// The exported application, and with `--call COUNT` a caller that prints how each of its requests ended.
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { throughGateway } from "./through-gateway";

const STATUSES = { "/unavailable": 503, "/broken": 500, "/missing": 404 };

function call(): Promise<string> {
  return new Promise((resolve) => {
    let reply = "";
    const socket = throughGateway();
    socket.write("GET / HTTP/1.0\r\n\r\n");
    const timer = setTimeout(() => socket.destroy(new Error("timed out")), 2500);
    socket.on("data", (chunk) => (reply += chunk));
    socket.on("error", (error) => resolve(error.code ?? error.message));
    socket.on("close", () => {
      clearTimeout(timer);
      resolve(/^HTTP\/1.1 (\d+)/.exec(reply)?.[1] ?? "closed");
    });
  });
}

const [mode, count] = process.argv.slice(2);
if (mode === "--call") {
  void Promise.all(Array.from({ length: Number(count) }, call)).then((results) => console.log(JSON.stringify(results)));
} else {
  createServer(({ method, url }, response) => {
    console.log(method, url);
    response.writeHead(STATUSES[url] ?? 200).end("hello\n");
  }).listen(9898);
  // As much of gRPC as a proxy looks at: an empty message, and a status after it.
  createHttp2Server(({ url }, response) => {
    response.addTrailers({ "grpc-status": url === "/broken" ? "2" : "0" });
    response.writeHead(200, { "content-type": "application/grpc" }).end(Buffer.alloc(5));
  }).listen(9999);
}
