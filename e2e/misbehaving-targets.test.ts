// Targets that drip, never end or flap, on real sockets.
import { createServer } from "node:net";
import { Readable } from "node:stream";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test } from "vitest";
import { GATEWAY_IDENTITY } from "./scenarios/cluster";
import { askPrometheus } from "@/server/traffic/prometheus-client";
import { FlapDetector } from "@/server/probes/flap-detector";
import { probe } from "@/server/probes/probe";
import { certify } from "./support/certificates";
import { listen } from "./support/sockets";
import { standInDataPort, standInProbePort } from "./support/stand-in-gateway";

const root = await certify("CN=root");
const OK = "HTTP/1.1 200 OK\r\n";
/** More than this can only have been read: the kernel's buffers hold less. */
const BUFFERED_BYTES = 64 * 2 ** 20;
const TLS_RECORD_HEAD = Buffer.from([0x16, 3, 3, 0x10, 0]);

const drips = (head, drop) => (socket) => {
  socket.write(head);
  const timer = setInterval(() => socket.write(drop), 20);
  socket.on("close", () => clearInterval(timer));
};
const floods = (head, piece) => (socket) => {
  socket.write(head);
  const chunk = piece.repeat(Math.ceil(65_536 / piece.length));
  new Readable({
    read: function () {
      setImmediate(() => this.push(chunk));
    },
  }).pipe(socket);
};

/** Gives what `ask` gives, once the target has seen every connection closed without much having been taken from it. */
async function against(behaviour, ask) {
  const sockets = [];
  const listener = await listen(
    createServer((socket) => socket.once("data", () => sockets.push(socket) && behaviour(socket))),
  );
  onTestFinished(listener.close);
  const result = await ask(listener.port);
  await expect.poll(() => sockets.filter(({ destroyed }) => !destroyed).length, { timeout: 20_000 }).toBe(0);
  expect(Math.max(...sockets.map(({ bytesWritten }) => bytesWritten))).toSatisfy(
    (bytes) => bytes > 0 && bytes < BUFFERED_BYTES,
  );
  return result;
}

function probeAt(port, type) {
  const target = { type, cluster: "west", host: "127.0.0.1", port, identity: GATEWAY_IDENTITY, path: "/ready" };
  return probe(target, { roots: root.cert, isInside: true, timeoutMs: 1500 });
}

test.each([
  ["handshake", "drips a record", "timed-out", drips(TLS_RECORD_HEAD, "x")],
  ["handshake", "floods", "not-tls", floods("", "x")],
  ["tls", "drips a record", "timed-out", drips(TLS_RECORD_HEAD, "x")],
  ...["http", "request"].flatMap((type) => [
    [type, "drips headers", "timed-out", drips(`${OK}X: `, "x")],
    [type, "floods headers", "not-http", floods(OK, "X: x\r\n")],
    [type, "never gets past 100 Continue", "timed-out", drips("", "HTTP/1.1 100 Continue\r\n\r\n")],
    [type, "drips the body of a 200", "passed", drips(`${OK}\r\n`, "x")],
    [type, "floods the body of a 503", "bad-status", floods("HTTP/1.1 503 No\r\n\r\n", "x")],
  ]),
])("%s: a target that %s gives %s, and is hung up on", async (type, _, outcome, behaviour) => {
  expect((await against(behaviour, (port) => probeAt(port, type))).outcome).toBe(outcome);
});

test.each([
  ["drips headers", 1500, "it cannot be reached", drips(`${OK}X: `, "x")],
  ["floods headers", 50_000, "it cannot be reached", floods(OK, "X: x\r\n")],
  ["drips its body", 3000, "its answer is incomplete", drips(`${OK}\r\n`, " ")],
  ["floods its body", 50_000, "its answer is longer than 16 MiB", floods(`${OK}\r\n`, " ")],
  ["floods an error", 50_000, "it answers with status 500", floods("HTTP/1.1 500 No\r\n\r\n", " ")],
])("a Prometheus that %s is given up, and hung up on", async (_, timeoutMs, reason, behaviour) => {
  // A time limit that only a weak reference holds is lost in a collection.
  setFlagsFromString("--expose-gc");
  const collector = setInterval(runInNewContext("gc"), 1000);
  onTestFinished(() => clearInterval(collector));
  const ask = (port) =>
    askPrometheus(new URL(`http://127.0.0.1:${port}`), "up", timeoutMs).catch(({ message }) => message);
  expect(await against(behaviour, ask)).toBe(reason);
});

/** A round for each letter: `.` is sound, `s` drops one connection, `X` drops them all. Gives what each was worth. */
async function rounds(type, server, script) {
  let toDrop = 0;
  const listener = await listen(server.on("connection", (socket) => toDrop-- > 0 && socket.destroy()));
  onTestFinished(listener.close);
  let now = 0;
  const flapDetector = new FlapDetector(() => (now += 10_000));
  let worth = "";
  for (const letter of script) {
    toDrop = { ".": 0, s: 1, X: 2 }[letter];
    const { outcome } = await flapDetector.measure("target", () => probeAt(listener.port, type), "once");
    worth += { passed: ".", inconclusive: "?" }[outcome] ?? "X";
  }
  return worth;
}

test.each([
  ["loses one connection", "..s..", "....."],
  ["has an outage, and is mended", ".XXXX..", ".XXXX.."],
  ["drops every other connection", "sssss", "..???"],
  ["flaps, and then stays down", "sssXXXX", "..???XX"],
  ["comes and goes", "X.X.X.X.", "X.X.X???"],
  ["stops flapping", "sss......s", "..??????.."],
])("a target that %s is vouched for only while it is steady", async (_, script, worth) => {
  expect(await rounds("handshake", await standInDataPort(root), script)).toBe(worth);
  expect(await rounds("http", standInProbePort(), script)).toBe(worth);
});
