// Port-forwards through a real API server.
import { createServer } from "node:https";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { ApiServer, TOKENS } from "../support/api-server";
import { certify } from "../support/certificates";
import { podOnKubelet } from "../support/pod-on-kubelet";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const server = new ApiServer(folder);
beforeAll(() => server.start());
afterAll(() => server.stop());

const [DATA, ERROR] = ["\0", "\x01"];
const reply = (status, body) => `${DATA}HTTP/1.1 ${status} X\r\nContent-Length: ${body.length}\r\n\r\n${body}`;

/** A pod on a STAND-IN for a kubelet, which calls `onOpen` for each port-forward once its channels are open. */
async function podWith(onOpen, token = TOKENS.admin) {
  const kubelet = createServer(await certify("CN=kubelet"));
  const sockets = [];
  new WebSocketServer({ server: kubelet }).on("connection", (socket) => {
    sockets.push(socket);
    const send = (text) => socket.send(Buffer.from(text));
    for (const channel of [DATA, ERROR]) send(`${channel}\0\0`);
    onOpen(socket, send);
  });
  const { source, pod } = await podOnKubelet(server, kubelet, folder, token);
  return { sockets, source, call: () => source.callPod("west", pod, { port: 80, path: "/", timeoutMs: 20_000 }) };
}

const answering =
  (...frames) =>
  (socket, send) =>
    socket.on("message", () => frames.forEach(send));

test("calls share one port-forward, until the kubelet closes it or the source stops", async () => {
  const { sockets, source, call } = await podWith(answering(reply(200, "yes")));
  expect([await call(), await call(), sockets.length]).toEqual(["yes", "yes", 1]);
  sockets[0].close();
  await expect.poll(() => sockets[0].readyState).toBe(sockets[0].CLOSED);
  expect([await call(), sockets.length]).toEqual(["yes", 2]);
  source.stop();
  await expect.poll(() => sockets[1].readyState).toBe(sockets[1].CLOSED);
});

test("a long reply that is hung up on at once arrives whole", async () => {
  const piece = "x".repeat(30_000);
  const { call } = await podWith((socket, send) =>
    socket.once("message", () => {
      send(`${DATA}HTTP/1.1 200 OK\r\nContent-Length: ${50 * piece.length}\r\n\r\n`);
      for (let count = 0; count < 50; count++) send(DATA + piece);
      socket.close();
    }),
  );
  expect((await call()).length).toBe(50 * piece.length);
});

test("an empty frame is ignored", async () => {
  const { call } = await podWith(answering("", reply(200, "yes")));
  expect(await call()).toBe("yes");
});

test("another status than 200 is an error that carries it", async () => {
  const { call } = await podWith(answering(reply(429, "It is busy.")));
  await expect(call()).rejects.toMatchObject({ status: 429, message: "It is busy." });
});

test.each([
  ["at once", (_, send) => send(`${ERROR}connection refused`)],
  ["after the request", answering(`${ERROR}connection refused`)],
])("a closed port that is reported %s is named", async (_, onOpen) => {
  const { call } = await podWith(onOpen);
  await expect(call()).rejects.toThrow("Nothing listens on that port");
});

test("a refusal names the namespace, and is remembered", async () => {
  const { call } = await podWith(answering(), TOKENS.viewer);
  const refusal = await call().catch((error) => error);
  expect(refusal.message).toBe("port-forwarding in the namespace default is not allowed");
  await expect(call()).rejects.toBe(refusal);
});
