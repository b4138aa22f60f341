import { once } from "node:events";
import { connect, constants, type ClientHttp2Session, type ClientHttp2Stream } from "node:http2";
import type { OutgoingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { connect as connectTls, type ConnectionOptions, type TLSSocket } from "node:tls";
import { Deadline } from "./deadline";

/** The default of 64 KiB would cost a round trip for each such piece of a list. */
const WINDOW_BYTES = 4 * 2 ** 20;
const SESSION_MEMORY_MB = 64;

interface PooledSession {
  session: ClientHttp2Session;
  socket: TLSSocket;
  streams: number;
  isRetired: boolean;
}

function hasRoom({ session, streams, isRetired }: PooledSession): boolean {
  if (isRetired || session.closed || session.destroyed) return false;
  return streams < Math.max(1, session.remoteSettings.maxConcurrentStreams ?? Infinity);
}

/** HTTP/2 connections to one server: one, and another whenever watches have taken all the streams that it allows. */
export class Http2Pool {
  private readonly connections = new Set<PooledSession>();
  private readonly sockets = new Set<TLSSocket>();
  private connecting: Promise<void> | undefined;
  private isOffered = true;

  constructor(
    private readonly server: URL,
    private readonly tls: ConnectionOptions,
    private readonly timeoutMs: number,
  ) {}

  /** Undefined if the server does not speak HTTP/2. `retire` keeps later requests off this one's connection. */
  async request(headers: OutgoingHttpHeaders): Promise<{ stream: ClientHttp2Stream; retire: () => void } | undefined> {
    while (this.isOffered) {
      const connection = [...this.connections].find(hasRoom);
      if (!connection) {
        await (this.connecting ??= this.connect().finally(() => (this.connecting = undefined)));
        continue;
      }
      const stream = connection.session.request(headers).on("error", () => undefined);
      connection.streams++;
      stream.once("close", () => {
        connection.streams--;
        this.closeIfSpare(connection);
      });
      return { stream, retire: () => this.retire(connection) };
    }
    return undefined;
  }

  /** Lets the requests in flight finish. */
  close(): void {
    this.isOffered = false;
    for (const connection of this.connections) this.retire(connection);
  }

  destroy(): void {
    for (const socket of this.sockets) socket.destroy(new Error("closed"));
  }

  private retire(connection: PooledSession): void {
    connection.isRetired = true;
    this.closeIfSpare(connection);
  }

  private closeIfSpare(connection: PooledSession): void {
    if (connection.streams > 0) return;
    const isSpare = connection.isRetired || [...this.connections].some((one) => one !== connection && hasRoom(one));
    if (!isSpare) return;
    this.connections.delete(connection);
    // A polite close would wait for ever on a peer that is gone.
    connection.session.destroy(undefined, constants.NGHTTP2_NO_ERROR);
    connection.socket.destroy();
  }

  private async connect(): Promise<void> {
    const host = this.server.hostname.replace(/^\[|\]$/g, "");
    const socket = connectTls({
      ...this.tls,
      host,
      port: Number(this.server.port || 443),
      servername: this.tls.servername ?? (isIP(host) ? undefined : host),
      ALPNProtocols: ["h2", "http/1.1"],
    });
    this.sockets.add(socket);
    const closed = new AbortController();
    socket.setNoDelay().on("error", () => undefined);
    socket.once("close", () => {
      this.sockets.delete(socket);
      closed.abort();
    });
    const deadline = new Deadline(this.timeoutMs, () =>
      socket.destroy(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" })),
    );
    try {
      await once(socket, "secureConnect", closed);
      if (socket.alpnProtocol === "h2") {
        await this.startSession(socket, closed.signal);
      } else {
        this.isOffered = false;
        socket.destroy();
      }
    } finally {
      deadline.cancel();
    }
  }

  private async startSession(socket: TLSSocket, signal: AbortSignal): Promise<void> {
    const session = connect(this.server.origin, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: WINDOW_BYTES },
      maxSessionMemory: SESSION_MEMORY_MB,
    }).on("error", () => undefined);
    await once(session, "remoteSettings", { signal });
    session.setLocalWindowSize(4 * WINDOW_BYTES);
    const connection = { session, socket, streams: 0, isRetired: false };
    if (!hasRoom(connection)) throw Object.assign(new Error("closed"), { code: "ECONNRESET" });
    this.connections.add(connection);
    session.once("close", () => this.retire(connection));
    if (!this.isOffered) this.retire(connection);
  }
}
