import { once } from "node:events";
import {
  Agent as HttpAgent,
  request as httpRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
} from "node:http";
import type { ClientHttp2Stream } from "node:http2";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import type { Readable } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import { Http2Pool } from "./http2-pool";

export type TlsSettings = Pick<
  ConnectionOptions,
  "ca" | "cert" | "key" | "servername" | "rejectUnauthorized" | "allowPartialTrustChain"
>;

export interface RequestOptions {
  headers?: OutgoingHttpHeaders;
  signal?: AbortSignal;
  /** How long the reply may pause once it has begun. */
  silenceMs?: number;
  mostBytes?: number;
  /** Whether to return a reply's body instead of throwing. By default, only for status 200. */
  accepts?: (status: number, headers: IncomingHttpHeaders) => boolean;
}

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Readable;
  /** Asked after the body's end. An HTTP/2 stream that is reset ends like any other. */
  isWhole: () => boolean;
}

/** The reason to abort with when a request's connection may be dead. */
export const SILENCE = Symbol("silence");

function replyOn(stream: ClientHttp2Stream): Promise<Reply | undefined> {
  return new Promise((resolve) => {
    stream.once("close", () => resolve(undefined));
    stream.once("response", (headers) =>
      resolve({ status: headers[":status"] ?? 0, headers, body: stream, isWhole: () => !stream.rstCode }),
    );
  });
}

/** Sends GETs under one TLS identity, over connections that are kept: HTTP/2 where it can be had, else HTTP/1.1. */
export class Transport {
  private readonly pool: Http2Pool | undefined;
  private readonly agent: HttpAgent;
  private readonly isSecure: boolean;

  constructor(
    private readonly server: string,
    readonly tls: TlsSettings | undefined,
    agent: HttpAgent | undefined,
    timeoutMs: number,
  ) {
    this.isSecure = server.startsWith("https:");
    this.agent = Object.assign(agent ?? (this.isSecure ? new HttpsAgent() : new HttpAgent()), { keepAlive: true });
    if (this.isSecure && !agent) this.pool = new Http2Pool(new URL(server), tls ?? {}, timeoutMs);
  }

  async get(path: string, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<Reply> {
    const url = new URL(this.server + path);
    // A server that closes a connection gracefully, as Kubernetes does after each 401, drops the requests that were on their way.
    const send = async (): Promise<Reply> =>
      (await this.overHttp2(url, headers, signal)) ?? this.overHttp1(url, headers, signal);
    // A request that still waits for a connection does not report its abort.
    const aborted = once(signal, "abort").then(() => Promise.reject(new Error("aborted")));
    return Promise.race([send(), aborted]);
  }

  /** Lets the requests in flight finish. */
  close(): void {
    this.pool?.close();
    Object.assign(this.agent, { keepAlive: false });
    for (const socket of Object.values(this.agent.freeSockets).flat()) socket?.destroy();
  }

  destroy(): void {
    this.pool?.destroy();
    this.agent.destroy();
  }

  private async overHttp2(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<Reply | undefined> {
    const sent = await this.pool?.request({ ...headers, ":path": url.pathname + url.search });
    if (!sent) return undefined;
    const cancel = (): void => {
      if (signal.reason === SILENCE) sent.retire();
      sent.stream.destroy();
    };
    if (signal.aborted) cancel();
    signal.addEventListener("abort", cancel);
    return replyOn(sent.stream);
  }

  private async overHttp1(url: URL, headers: OutgoingHttpHeaders, signal: AbortSignal): Promise<Reply> {
    signal.throwIfAborted();
    const body = await new Promise<IncomingMessage>((resolve, reject) => {
      (this.isSecure ? httpsRequest : httpRequest)(url, { ...this.tls, agent: this.agent, headers, signal }, resolve)
        .on("error", reject)
        .end();
    });
    return { status: body.statusCode ?? 0, headers: body.headers, body, isWhole: () => body.complete };
  }
}
