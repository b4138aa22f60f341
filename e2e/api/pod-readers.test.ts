// A controller's metrics and log, read through a real API server from a kubelet that drips or floods.
import { createServer } from "node:https";
import { afterAll, beforeAll, expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { ApiServer } from "../support/api-server";
import { certify } from "../support/certificates";
import { podOnKubelet } from "../support/pod-on-kubelet";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const server = new ApiServer(folder);
beforeAll(() => server.start());
afterAll(() => server.stop());

const OK = "HTTP/1.1 200 OK\r\n";
const FLOOD = "x".repeat(2 ** 16);

/** A STAND-IN for a kubelet. Its logs and port-forwards send `head`, and then `piece` until they are hung up on. */
async function endlessKubelet(head, piece) {
  const streams = { opened: 0, closed: 0 };
  const keepSending = (stream, send) => {
    streams.opened++;
    const timer = setInterval(() => send(piece), 10);
    stream.on("error", () => undefined).on("close", () => (streams.closed++, clearInterval(timer)));
    send(head);
  };
  const kubelet = createServer(await certify("CN=kubelet"), (_, response) =>
    keepSending(response, (text) => response.write(text)),
  );
  new WebSocketServer({ server: kubelet }).on("connection", (socket) => {
    const send = (text) => socket.send(Buffer.from(`\0${text}`));
    // A channel opens with the two bytes of its port.
    send("\0\0");
    socket.once("message", () => keepSending(socket, send));
  });
  const { source, pod } = await podOnKubelet(server, kubelet, folder);
  const expectHungUp = () => expect.poll(() => streams).toEqual({ opened: 1, closed: 1 });
  return { source, pod, expectHungUp };
}

test.each([
  ["drip their headers", `${OK}X: `, "x", /no answer within/],
  ["flood their headers", `${OK}X: `, FLOOD, /Header overflow/],
  ["drip their body", `${OK}\r\n`, "x", /no complete answer within/],
  ["flood their body", `${OK}\r\n`, FLOOD, /too long/],
])("metrics that %s are given up, and hung up on", async (_, head, piece, reason) => {
  const { source, pod, expectHungUp } = await endlessKubelet(head, piece);
  const timeoutMs = piece === FLOOD ? 60_000 : 5000;
  await expect(source.callPod("west", pod, { port: 9999, path: "/metrics", timeoutMs })).rejects.toThrow(reason);
  await expectHungUp();
});

test.each([
  ["drips", "x", /no longer read/],
  ["floods", FLOOD, /more than was asked for/],
])("a log that %s is given up, and hung up on", async (_, piece, reason) => {
  const { source, pod, expectHungUp } = await endlessKubelet("", piece);
  await expect(source.readLog("west", pod, "controller", 70)).rejects.toThrow(reason);
  await expectHungUp();
});
