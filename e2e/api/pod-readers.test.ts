// A controller's metrics and log, read through a real API server that may refuse, from a kubelet that may drip or flood.
import { createServer } from "node:https";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { ApiServer, TOKENS } from "../support/api-server";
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

test("a log that is refused is not asked for again until a minute has passed", async () => {
  const kubelet = createServer(await certify("CN=kubelet"), (_, response) => response.end("started"));
  const { source, pod } = await podOnKubelet(server, kubelet, folder, TOKENS.viewer);
  const read = () => source.readLog("west", pod, "controller", 70);
  const refusal = await read().catch((error) => error);
  expect(refusal.message).toContain('cannot get resource "pods/log"');

  const [apiVersion, metadata] = ["rbac.authorization.k8s.io/v1", { namespace: "default", name: "logs" }];
  const rules = [{ apiGroups: [""], resources: ["pods/log"], verbs: ["get"] }];
  await server.api.create({ apiVersion, kind: "Role", metadata, rules });
  const [roleRef, subjects] = [{ kind: "Role", name: "logs" }, [{ kind: "Group", name: "system:authenticated" }]];
  await server.api.create({ apiVersion, kind: "RoleBinding", metadata, roleRef, subjects });
  await expect(read()).rejects.toBe(refusal);

  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  // Each try is a minute later, since the API server takes a moment to learn of the role.
  await expect.poll(() => (vi.advanceTimersByTime(61_000), read())).toBe("started");
});
