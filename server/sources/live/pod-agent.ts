// HTTP to a pod's loopback, through the API server's port-forward. Kubernetes RBAC decides who may do that.
import { Agent, request, type ClientRequestArgs, type IncomingMessage } from "node:http";
import { Duplex } from "node:stream";
import type { Pod } from "@/lib/model/objects";
import { PodReplyError, type PodCall } from "../../source";
import type { ApiClient } from "./api-client";
import { Refusals } from "./refusals";

const LARGEST_REPLY = 4 * 1024 * 1024;
/** To one port of one pod. Each is a TLS connection, and the first round of probes opens hundreds. */
const MOST_IDLE = 32;

/** Keeps port-forwards open between calls, so that probing does not fill the API server's audit log. */
export class PodAgent extends Agent {
  private readonly refusals = new Refusals();

  constructor(private readonly client: ApiClient) {
    super({ keepAlive: true, maxFreeSockets: MOST_IDLE });
  }

  override createConnection(
    { host, port }: ClientRequestArgs,
    done?: (error: Error | null, stream: Duplex) => void,
  ): undefined {
    const [namespace = "", name = ""] = (host ?? "").split("/");
    // Most runs forward nothing, and need not load a WebSocket client.
    const forward = (): Promise<Duplex> =>
      import("./port-forward").then(({ portForward }) => portForward(this.client, namespace, name, Number(port)));
    this.refusals.unlessRefused(namespace, forward).then(
      (stream) => done?.(null, stream),
      (error: unknown) => done?.(error as Error, new Duplex()),
    );
  }

  open(
    { metadata }: Pod,
    { port, path, body }: Omit<PodCall, "timeoutMs">,
    signal: AbortSignal,
  ): Promise<IncomingMessage> {
    const [host, method] = [`${metadata.namespace}/${metadata.name}`, body ? "POST" : "GET"];
    const headers = { Host: "localhost", "Content-Type": "application/json" };
    return new Promise((resolve, reject) => {
      // A request that still waits for its port-forward does not notice the signal.
      const giveUp = (): void => reject(new Error("no answer in time"));
      signal.addEventListener("abort", giveUp);
      request({ agent: this, host, port, path, method, headers, signal }, resolve)
        .on("error", reject)
        // Or the signal would keep the whole exchange in memory until its time is up.
        .on("close", () => signal.removeEventListener("abort", giveUp))
        .end(body && JSON.stringify(body));
    });
  }

  async call(pod: Pod, { timeoutMs, ...call }: PodCall): Promise<string> {
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await this.open(pod, call, signal).catch((error: unknown) => {
      throw signal.aborted ? new Error(`no answer within ${timeoutMs / 1000} s`) : error;
    });
    let text = "";
    for await (const chunk of response.setEncoding("utf8") as AsyncIterable<string>) {
      if ((text += chunk).length > LARGEST_REPLY) throw new Error("the pod's reply is too long");
    }
    // A reply that has no length seems to end when it is hung up on.
    if (signal.aborted) throw new Error(`no complete answer within ${timeoutMs / 1000} s`);
    if (response.statusCode !== 200) throw new PodReplyError(response.statusCode ?? 0, text);
    return text;
  }
}
