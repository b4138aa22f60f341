// One port of a pod as a stream. The client library speaks the port-forward protocol.
import { once } from "node:events";
import { duplexPair, Writable, type Duplex } from "node:stream";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { PortForward } from "@kubernetes/client-node/dist/portforward.js";
import type { WebSocketInterface } from "@kubernetes/client-node/dist/web-socket-handler.js";
import WebSocket from "ws";
import type { ApiClient } from "./api-client";
import { ReadError } from "./read-error";

export async function portForward(
  client: ApiClient,
  namespace: string,
  pod: string,
  port: number,
  signal?: AbortSignal,
): Promise<Duplex> {
  const { tls, headers, agent } = await client.credentials.options();
  signal?.throwIfAborted();
  const [local, remote] = duplexPair();
  signal?.addEventListener("abort", () => local.destroy());
  // An error that comes before the stream is returned is thrown instead.
  local.on("error", () => undefined).once("end", () => local.destroy());

  // The library's own connector throws an uncaught error on an empty frame, so any server could end this process.
  const connect: WebSocketInterface["connect"] = async (path, _onText, onFrame) => {
    signal?.throwIfAborted();
    const options = { ...tls, agent, headers: headers as Record<string, string>, handshakeTimeout: client.timeoutMs };
    const socket = new WebSocket(`${client.server ?? ""}${path}`, "v4.channel.k8s.io", options);
    local.once("close", () => socket.terminate());
    socket
      .on("message", (frame: Buffer) => frame[0] !== undefined && onFrame?.(frame[0], frame.subarray(1)))
      .on("error", (error) => local.destroy(error))
      .on("close", () => remote.end())
      .on("unexpected-response", (_request, { statusCode = 0 }) =>
        socket.emit(
          "error",
          statusCode === 403
            ? new ReadError("forbidden", `port-forwarding in the namespace ${namespace} is not allowed`)
            : new Error(`the API server answers the port-forward with status ${statusCode}`),
        ),
      );
    await once(socket, "open");
    // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- ws declares this one class twice, for import and for require.
    return socket;
  };
  const errorChannel = new Writable({
    write: (message: Buffer, _encoding, done) => {
      if (message.length > 0) local.destroy(new Error("Nothing listens on that port of the pod."));
      done();
    },
  });
  const forward = new PortForward(new KubeConfig(), true, { connect });
  await forward.portForward(
    encodeURIComponent(namespace),
    encodeURIComponent(pod),
    [port],
    remote,
    errorChannel,
    remote,
  );
  if (local.errored) throw local.errored;
  // An HTTP agent treats what it keeps alive as a TCP socket.
  const nothing = (): Duplex => local;
  return Object.assign(local, { setKeepAlive: nothing, setTimeout: nothing, ref: nothing, unref: nothing });
}
