// A STAND-IN for a Linkerd gateway's two ports. It completes a handshake and answers /ready, and routes nothing.
import { createServer as createHttpServer } from "node:http";
import { createServer as createTlsServer } from "node:tls";
import { GATEWAY_IDENTITY } from "../scenarios/cluster";
import { certify, type Identity } from "./certificates";

export async function standInDataPort(
  root: Identity,
  { identity = GATEWAY_IDENTITY, expired = false, alpn = true } = {},
) {
  const issuer = await certify("CN=identity.linkerd.cluster.local", { issuer: root, isAuthority: true });
  const { cert, key } = await certify("CN=gateway", { issuer, dnsNames: [identity], expired });
  return createTlsServer(
    {
      cert: cert + issuer.cert,
      key,
      minVersion: "TLSv1.3",
      requestCert: true,
      rejectUnauthorized: false,
      ALPNProtocols: alpn ? ["transport.l5d.io/v1"] : undefined,
    },
    (socket) => socket.destroy(),
  );
}

export function standInProbePort() {
  return createHttpServer(({ url }, response) => response.writeHead(url === "/ready" ? 200 : 404).end());
}
