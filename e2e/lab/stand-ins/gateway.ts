// A STAND-IN for Linkerd's gateway: TLS under its identity, then a line that names the Service to connect to.
import { createServer as createHttpServer } from "node:http";
import { connect } from "node:net";
import { createServer } from "node:tls";
import { onFirstLine, splice } from "./splice";

const { CERT: cert, KEY: key } = process.env;

createServer({ cert, key, ALPNProtocols: ["transport.l5d.io/v1"] }, (caller) => {
  onFirstLine(caller, ([host, port]) => splice(caller, connect(Number(port), host)));
}).listen(4143);

createHttpServer(({ url }, response) => response.writeHead(url === "/ready" ? 200 : 404).end()).listen(4191);
