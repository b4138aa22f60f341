// HTTP to a pod's loopback, through the API server's port-forward. Kubernetes RBAC decides who may do that.
import { Agent, request, type ClientRequestArgs, type IncomingMessage } from "node:http";
import { Duplex } from "node:stream";
import type WebSocket from "ws";
import type { Pod } from "@/lib/model/objects";
import type { PodCall } from "../../source";
import type { ApiClient } from "./api-client";

const LARGEST_REPLY = 4 * 1024 * 1024;
const DATA_CHANNEL = 0;
const REFUSAL_STANDS_MS = 60_000;

class Refusal extends Error {}

/** Each message starts with its channel, and each channel's first with the two bytes of the port. */
function streamOf(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read: () => undefined,
    write: (chunk: Buffer, _encoding, done) => socket.send(Buffer.concat([Buffer.of(DATA_CHANNEL), chunk]), done),
    destroy: (error, done) => {
      socket.terminate();
      done(error);
    },
  });
  const opened = new Set<number | undefined>();
  socket.on("message", (message: Buffer) => {
    const [channel] = message;
    const payload = message.subarray(opened.has(channel) ? 1 : 3);
    opened.add(channel);
    if (payload.length === 0) return;
    if (channel === DATA_CHANNEL) stream.push(payload);
    else stream.destroy(new Error("Nothing listens on that port of the pod."));
  });
  socket.on("close", () => stream.destroy()).on("error", (error) => stream.destroy(error));
  // The agent treats what it keeps alive as a TCP socket.
  const nothing = (): Duplex => stream;
  return Object.assign(stream, { setKeepAlive: nothing, setTimeout: nothing, ref: nothing, unref: nothing });
}

async function forward(client: ApiClient, namespace: string, name: string, port: number): Promise<Duplex> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/portforward?ports=${port}`;
  // Most runs forward nothing, and need not load it.
  const { default: WebSocket } = await import("ws");
  const { tls, headers, agent } = await client.credentials.options();
  const options = {
    ...tls,
    agent,
    headers: headers as Record<string, string>,
    handshakeTimeout: client.timeoutMs,
  };
  const socket = new WebSocket(`${client.server ?? ""}${path}`, "v4.channel.k8s.io", options);
  const stream = streamOf(socket);
  return new Promise((resolve, reject) => {
    stream.on("error", (error) =>
      reject(
        error.message.includes("403")
          ? new Refusal(`port-forwarding in the namespace ${namespace} is not allowed`)
          : error,
      ),
    );
    socket.once("open", () => resolve(stream));
  });
}

/** Keeps port-forwards open between calls, so that probing does not fill the API server's audit log. */
export class PodAgent extends Agent {
  /** By namespace. The permission is optional, so being without it must not be noisy. */
  private readonly refusals = new Map<string, { refusal: Refusal; until: number }>();

  constructor(private readonly client: ApiClient) {
    super({ keepAlive: true });
  }

  override createConnection(
    { host, port }: ClientRequestArgs,
    done?: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    const [namespace = "", name = ""] = (host ?? "").split("/");
    forward(this.client, namespace, name, Number(port)).then(
      (stream) => done?.(null, stream),
      (error: unknown) => {
        if (error instanceof Refusal)
          this.refusals.set(namespace, { refusal: error, until: Date.now() + REFUSAL_STANDS_MS });
        done?.(error as Error, new Duplex());
      },
    );
  }

  async call({ metadata }: Pod, { port, path, body, timeoutMs }: PodCall): Promise<string> {
    const refused = this.refusals.get(metadata.namespace);
    if (refused && Date.now() < refused.until) throw refused.refusal;
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      signal.addEventListener("abort", () => reject(new Error(`no answer within ${timeoutMs / 1000} s`)));
      const headers = { Host: "localhost", "Content-Type": "application/json" };
      request(
        {
          agent: this,
          host: `${metadata.namespace}/${metadata.name}`,
          port,
          path,
          method: body ? "POST" : "GET",
          headers,
          signal,
        },
        resolve,
      )
        .on("error", reject)
        .end(body && JSON.stringify(body));
    });
    let text = "";
    for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
      if ((text += chunk).length > LARGEST_REPLY) throw new Error("its reply is too long");
    }
    // A reply that has no length seems to end when it is hung up on.
    if (signal.aborted) throw new Error(`no whole answer within ${timeoutMs / 1000} s`);
    if (response.statusCode !== 200) throw new Error(text.trim() || `status ${String(response.statusCode)}`);
    return text;
  }
}
