import { connect, type TLSSocket } from "node:tls";
import { GATEWAY_ALPN } from "@/lib/linkerd/keys";
import type { HostPort } from "@/lib/net/ports";
import { observationOf, withDeadline, type Observation } from "./outcome";

const LONGEST_NAME = 200;

function judge(socket: TLSSocket, identity: string, hasRoots: boolean): Observation {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate?.checkHost(identity, { subject: "never", wildcards: false })) {
    const name = certificate?.subjectAltName ?? certificate?.subject ?? "nobody";
    return { outcome: "other-identity", detail: `its certificate is for ${name.slice(0, LONGEST_NAME)}` };
  }
  if (hasRoots && !socket.authorized) {
    const reason = String(socket.authorizationError);
    return { outcome: /EXPIRED|NOT_YET_VALID/.test(reason) ? "expired" : "other-root", detail: reason };
  }
  // The proxy's admin port has the same certificate. Only the data port agrees to the gateway's protocol.
  if (socket.alpnProtocol !== GATEWAY_ALPN)
    return { outcome: "not-gateway-port", detail: `it does not speak ${GATEWAY_ALPN}` };
  return hasRoots
    ? { outcome: "passed", detail: "identity and root are right" }
    : { outcome: "inconclusive", detail: "the identity is right, but the calling cluster's roots were not read" };
}

/** Opens TLS as a caller's proxy would, but with no certificate of our own, and sends no data. */
export function handshake(
  { host, port }: HostPort,
  identity: string,
  roots: string | undefined,
  timeoutMs: number,
): Promise<Observation> {
  return withDeadline(timeoutMs, (finish) => {
    const socket = connect({
      host,
      port,
      servername: identity,
      ALPNProtocols: [GATEWAY_ALPN],
      ca: roots ?? [],
      // The certificate is judged after the handshake, to tell the ways of being wrong apart.
      rejectUnauthorized: false,
      checkServerIdentity: () => undefined,
    });
    socket.on("secureConnect", () => finish(judge(socket, identity, roots !== undefined)));
    return socket.on("error", (error) => finish(observationOf(error)));
  });
}
