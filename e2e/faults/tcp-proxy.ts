import { connect, createServer, type Socket } from "node:net";
import type { ApiServer } from "../support/api-server";
import { listen, type Listening } from "../support/sockets";

/** Carries bytes to a real API server, which it does not understand, and fails as a network does. */
export class TcpProxy {
  /** For new connections. `swallow` accepts them and never answers. */
  mode: "pass" | "reset" | "swallow" = "pass";
  listener: Listening;
  private readonly pairs = new Map<Socket, Socket | undefined>();

  constructor(private readonly server: ApiServer) {}

  async start(): Promise<this> {
    this.listener = await listen(createServer((client) => this.accept(client)));
    return this;
  }

  get entry() {
    return { ...this.server.entry, server: `https://127.0.0.1:${this.listener.port}` };
  }

  get openConnections(): number {
    return this.pairs.size;
  }

  dropAll(): void {
    for (const client of this.pairs.keys()) client.resetAndDestroy();
  }

  /** As a NAT that has forgotten them: the connections stay open, and never carry anything again. */
  silenceAll(): void {
    for (const [client, upstream] of this.pairs) {
      upstream?.unpipe().resume();
      client.unpipe().resume();
    }
  }

  private accept(client: Socket): void {
    if (this.mode === "reset") return void client.resetAndDestroy();
    const upstream = this.mode === "pass" ? connect(Number(new URL(this.server.api.url).port), "127.0.0.1") : undefined;
    this.pairs.set(client, upstream);
    client.on("close", () => {
      this.pairs.delete(client);
      upstream?.destroy();
    });
    if (upstream) client.pipe(upstream.on("error", () => client.destroy())).pipe(client);
    else client.resume();
  }
}
