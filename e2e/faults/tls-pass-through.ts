// Ends TLS, so that it can tell requests apart, and passes them to a real API server. It knows no Kubernetes objects:
// all it can do is delay, refuse or spoil a reply, as a gateway in front of a cluster might.
import { createSecureServer, type Http2ServerResponse } from "node:http2";
import { Agent, createServer, request } from "node:https";
import type { IncomingMessage } from "node:http";
import type { ApiServer } from "../support/api-server";
import { certify } from "../support/certificates";
import { listen, type Listening } from "../support/sockets";

export interface Exchange {
  path: string;
  query: URLSearchParams;
  isWatch: boolean;
  at: number;
  isOpen: boolean;
  /** The real server's, if it was asked. */
  status?: number;
  reply: Http2ServerResponse;
  /** Asks the real server, and sends on the head of its reply. The body is the caller's to send. */
  forward: (headers?: object) => Promise<IncomingMessage>;
}

export type Handler = (exchange: Exchange) => unknown;

export const pass: Handler = async ({ forward, reply }) => (await forward()).pipe(reply);

export class TlsPassThrough {
  readonly exchanges: Exchange[] = [];
  handler = pass;
  spoiltAt: number;
  listener: Listening;
  private readonly agent: Agent;

  constructor(private readonly server: ApiServer) {
    this.agent = new Agent({ ca: server.authority.cert, keepAlive: true });
  }

  async start({ http2 = true, streams = 100 } = {}): Promise<this> {
    const { cert, key } = await certify("CN=pass-through", { issuer: this.server.authority, ips: ["127.0.0.1"] });
    const front = http2
      ? createSecureServer({ cert, key, allowHTTP1: true, settings: { maxConcurrentStreams: streams } })
      : createServer({ cert, key });
    this.listener = await listen(front.on("request", (asked, reply) => this.accept(asked, reply)));
    return this;
  }

  get entry() {
    return { ...this.server.entry, server: `https://127.0.0.1:${this.listener.port}` };
  }

  get openWatches(): Exchange[] {
    return this.exchanges.filter(({ isWatch, isOpen }) => isWatch && isOpen);
  }

  /** Those of one plural. A list of one item only asks how far the server's history goes. */
  lists(plural: string): Exchange[] {
    return this.exchanges.filter(({ path, query }) => path.endsWith(`/${plural}`) && Number(query.get("limit")) > 1);
  }

  /** Gives the handler the requests that fit, and ends the open watches that do, so that it gets those too. */
  spoil(fits: (exchange: Exchange) => boolean, handler: Handler): void {
    this.spoiltAt = performance.now();
    this.handler = (exchange) => (fits(exchange) ? handler : pass)(exchange);
    for (const { reply } of this.openWatches.filter(fits)) reply.destroy(new Error("dropped"));
  }

  mend(): void {
    this.handler = pass;
  }

  async stop(): Promise<void> {
    await this.listener.close();
    this.agent.destroy();
  }

  private accept(asked: IncomingMessage, reply: Http2ServerResponse): void {
    const { pathname, searchParams } = new URL(asked.url, "https://pass-through");
    const closed = new AbortController();
    const exchange: Exchange = {
      path: pathname,
      query: searchParams,
      isWatch: searchParams.has("watch"),
      at: performance.now(),
      isOpen: true,
      reply,
      forward: async (more) => {
        const own = Object.entries(asked.headers).filter(([name]) => !name.startsWith(":") && name !== "host");
        const options = { agent: this.agent, headers: { ...Object.fromEntries(own), ...more } };
        const real = await new Promise<IncomingMessage>((resolve, reject) => {
          closed.signal.throwIfAborted();
          const sent = request(this.server.api.url + asked.url, options, resolve).on("error", reject);
          closed.signal.addEventListener("abort", () => sent.res?.complete || sent.destroy());
          sent.end();
        });
        exchange.status = real.statusCode;
        const kept = Object.entries(real.headers).filter(([name]) => /^(content-(type|encoding)|etag)$/.test(name));
        reply.writeHead(real.statusCode, Object.fromEntries(kept)).flushHeaders?.();
        return real.on("error", (error) => reply.destroy(error));
      },
    };
    this.exchanges.push(exchange);
    asked.on("error", () => undefined);
    reply.on("error", () => undefined);
    reply.on("close", () => {
      exchange.isOpen = false;
      closed.abort();
    });
    Promise.resolve(this.handler(exchange)).catch((error) => reply.destroy(error));
  }
}
