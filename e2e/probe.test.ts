import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { GATEWAY_IDENTITY } from "./scenarios/cluster";
import { handshake } from "@/server/probes/handshake";
import { probe } from "@/server/probes/probe";
import { certify } from "./support/certificates";
import { listen } from "./support/sockets";
import { standInDataPort, standInProbePort } from "./support/stand-in-gateway";

const root = await certify("CN=root");

async function probeOf(server, target = {}, settings = {}) {
  const listener = await listen(server);
  onTestFinished(listener.close);
  const whole = {
    type: "handshake",
    cluster: "west",
    host: "127.0.0.1",
    port: listener.port,
    identity: GATEWAY_IDENTITY,
    ...target,
  };
  const { outcome } = await probe(whole, { roots: root.cert, isInside: true, timeoutMs: 1500, ...settings });
  return { outcome, connections: listener.connections() };
}

function dripping() {
  return createServer((socket) => {
    socket.write(Buffer.from([0x16, 3, 3, 0x10, 0]));
    const timer = setInterval(() => socket.write("x"), 50);
    socket.on("close", () => clearInterval(timer));
  });
}

test.each([0, 1])("of two roots with one subject, either may have signed: %d", async (index) => {
  const roots = [root, await certify("CN=root")];
  const bundle = roots.map(({ cert }) => cert).join("");
  expect((await probeOf(await standInDataPort(roots[index]), {}, { roots: bundle })).outcome).toBe("passed");
  expect((await probeOf(await standInDataPort(await certify("CN=root")), {}, { roots: bundle })).outcome).toBe(
    "other-root",
  );
});

test("a trust anchor need not be self-signed, and vouches only for what it signed itself", async () => {
  const [anchor, sibling] = await Promise.all(
    ["CN=mesh", "CN=other"].map((name) => certify(name, { issuer: root, isAuthority: true })),
  );
  const outcomeWith = async (signer) =>
    (await probeOf(await standInDataPort(signer), {}, { roots: anchor.cert })).outcome;
  expect([await outcomeWith(anchor), await outcomeWith(sibling), await outcomeWith(root)]).toEqual([
    "passed",
    "other-root",
    "other-root",
  ]);
});

test("a handshake that passes says which root vouched", async () => {
  const other = await certify("CN=other");
  const listener = await listen(await standInDataPort(root));
  onTestFinished(listener.close);
  const socket = { host: "127.0.0.1", port: listener.port };
  const key = Buffer.from(await crypto.subtle.exportKey("raw", root.keys.publicKey)).toString("hex");
  expect((await handshake(socket, GATEWAY_IDENTITY, other.cert + root.cert, 1500)).root).toBe(key.slice(-64));
});

test.each([
  ["passed", () => standInDataPort(root)],
  ["other-identity", () => standInDataPort(root, { identity: "other.example" })],
  ["tls-terminated", async () => standInDataPort(await certify("CN=public"), { identity: "www.example" })],
  ["other-root", async () => standInDataPort(await certify("CN=root"))],
  ["expired", () => standInDataPort(root, { expired: true })],
  ["not-gateway-port", () => standInDataPort(root, { alpn: false })],
  ["not-tls", () => createHttpServer()],
  ["reset", () => createServer((socket) => socket.end())],
  ["timed-out", dripping],
])("a handshake can end as %s", async (outcome, makeServer) => {
  expect(await probeOf(await makeServer())).toEqual({ outcome, connections: outcome === "passed" ? 1 : 2 });
});

test.each([
  ["passed", standInProbePort],
  ["bad-status", () => createHttpServer((_, response) => response.writeHead(302, { Location: "/ready" }).end())],
  ["inconclusive", () => createHttpServer((_, response) => response.writeHead(403).end())],
  ["not-http", () => createServer((socket) => socket.end("SSH-2.0\r\n"))],
])("a GET can end as %s", async (outcome, makeServer) => {
  expect((await probeOf(makeServer(), { type: "http", path: "/ready" })).outcome).toBe(outcome);
});

test("a web server that refuses the gateway's protocol is still seen to end TLS", async () => {
  const server = createHttpsServer(await certify("CN=www", { dnsNames: ["www.example"] }));
  expect((await probeOf(server)).outcome).toBe("tls-terminated");
});

test("without the calling cluster's roots, the right identity proves nothing", async () => {
  expect((await probeOf(await standInDataPort(root), {}, { roots: undefined })).outcome).toBe("inconclusive");
});

test("one lost connection fails nothing", async () => {
  const server = (await standInDataPort(root)).once("connection", (socket) => socket.destroy());
  expect(await probeOf(server)).toEqual({ outcome: "passed", connections: 2 });
});

test("from outside, loopback is not dialled, by address or by name", async () => {
  for (const host of ["127.0.0.1", "localhost"]) {
    expect(await probeOf(standInProbePort(), { host }, { isInside: false })).toEqual({
      outcome: "inconclusive",
      connections: 0,
    });
  }
});

test("an API server is reached if it answers in TLS, under whatever certificate", async () => {
  expect((await probeOf(await standInDataPort(await certify("CN=other")), { type: "tls" })).outcome).toBe("passed");
  expect((await probeOf(createHttpServer(), { type: "tls" })).outcome).toBe("not-tls");
});

test.each([
  [200, {}, "passed"],
  [302, { Location: "/elsewhere" }, "passed"],
  [404, {}, "inconclusive"],
  [500, {}, "inconclusive"],
  [403, { "l5d-proxy-error": "unauthorized" }, "inconclusive"],
  [500, { "l5d-proxy-error": "unexpected error" }, "bad-status"],
  [503, {}, "bad-status"],
])("a request that gets %i %o is %s, and its endless body is not waited for", async (status, headers, outcome) => {
  const seen = new Set();
  const server = createHttpServer(({ method, url }, response) => {
    seen.add(`${method} ${url}`);
    response.writeHead(status, headers).write("never ends");
  });
  expect((await probeOf(server, { type: "request", method: "GET", path: "/healthz" })).outcome).toBe(outcome);
  expect([...seen]).toEqual(["GET /healthz"]);
});
