import { X509Certificate } from "node:crypto";
import { connect, createSecureContext, type TLSSocket } from "node:tls";
import { only, present, unique } from "@/lib/collections";
import { memoizeByText } from "@/lib/memo";
import { GATEWAY_ALPN } from "@/lib/model/linkerd-keys";
import type { Observation } from "@/lib/model/probe";
import { certificateBlocks } from "@/lib/net/pem";
import type { HostPort } from "@/lib/net/ports";
import { observationOf, withDeadline } from "./outcome";

const LONGEST_NAME = 200;
const LONGEST_CHAIN = 8;
const KEY_END_BYTES = 32;
const MOST_BUNDLES = 100;

/** Linkerd takes any certificate as a trust anchor, such as an intermediate from Vault. */
const contextTrusting = memoizeByText(MOST_BUNDLES, (roots) =>
  createSecureContext({ ca: roots || [], allowPartialTrustChain: true }),
);

function rootOf(leaf: X509Certificate, roots: string): string | undefined {
  const chain: X509Certificate[] = [];
  for (let one: X509Certificate | undefined = leaf; one && chain.length < LONGEST_CHAIN; one = one.issuerCertificate)
    chain.push(one);
  const signs = (pem: string): string | undefined => {
    try {
      const { publicKey } = new X509Certificate(pem);
      const key = publicKey.export({ type: "spki", format: "der" }).subarray(-KEY_END_BYTES).toString("hex");
      return chain.some((one) => one.verify(publicKey)) ? key : undefined;
    } catch {
      return undefined;
    }
  };
  // A bundle that also holds an intermediate has two certificates that sign the chain. Name neither, since either is enough.
  return only(unique(certificateBlocks(roots).map(signs).filter(present)));
}

function issuerOf({ issuerCertificate: issuer }: X509Certificate): Observation["issuer"] {
  const [notBefore, notAfter] = [issuer?.validFrom, issuer?.validTo].map(
    (time) => new Date(time ?? "").toJSON() as string | null,
  );
  return notBefore && notAfter ? { notBefore, notAfter } : undefined;
}

function judge(socket: TLSSocket, identity: string, roots: string | undefined): Observation {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate?.checkHost(identity, { subject: "never", wildcards: false })) {
    const name = certificate?.subjectAltName ?? certificate?.subject ?? "nobody";
    const isOfMesh = socket.authorized || name.includes(".serviceaccount.identity.");
    return {
      outcome: isOfMesh ? "other-identity" : "tls-terminated",
      detail: `the certificate is for ${name.slice(0, LONGEST_NAME)}`,
    };
  }
  if (roots !== undefined && !socket.authorized) {
    const reason = String(socket.authorizationError);
    return { outcome: /EXPIRED|NOT_YET_VALID/.test(reason) ? "expired" : "other-root", detail: reason };
  }
  // The proxy's admin port has the same certificate. Only the data port agrees to the gateway's protocol.
  if (socket.alpnProtocol !== GATEWAY_ALPN)
    return { outcome: "not-gateway-port", detail: `the port does not support ${GATEWAY_ALPN}` };
  return roots !== undefined
    ? {
        outcome: "passed",
        detail: "identity and root are right",
        root: rootOf(certificate, roots),
        issuer: issuerOf(certificate),
      }
    : { outcome: "inconclusive", detail: "the identity is right, but the calling cluster's roots were not read" };
}

function open(
  { host, port }: HostPort,
  identity: string,
  roots: string | undefined,
  timeoutMs: number,
  protocols?: string[],
): Promise<Observation> {
  return withDeadline(timeoutMs, (finish) => {
    const socket = connect({
      host,
      port,
      servername: identity,
      ALPNProtocols: protocols,
      secureContext: contextTrusting(roots ?? ""),
      // The certificate is judged after the handshake, to tell the ways of being wrong apart.
      rejectUnauthorized: false,
      checkServerIdentity: () => undefined,
    });
    socket.on("secureConnect", () => finish(judge(socket, identity, roots)));
    return socket.on("error", (error) => finish(observationOf(error)));
  });
}

/** Opens TLS as a caller's proxy would, but with no certificate of our own, and sends no data. */
export async function handshake(
  socket: HostPort,
  identity: string,
  roots: string | undefined,
  timeoutMs: number,
): Promise<Observation> {
  const observation = await open(socket, identity, roots, timeoutMs, [GATEWAY_ALPN]);
  // A web server rejects the gateway's protocol before it shows a certificate. Without that, it says who it is.
  if (observation.detail.endsWith("NO_APPLICATION_PROTOCOL")) return open(socket, identity, roots, timeoutMs);
  const alone = certificateBlocks(roots ?? "");
  if (!["other-root", "expired"].includes(observation.outcome) || alone.length < 2) return observation;
  // Linkerd's roots usually share one subject. A proxy tries each of them, where OpenSSL may try only the first.
  const each = await Promise.all(alone.map((root) => open(socket, identity, root, timeoutMs, [GATEWAY_ALPN])));
  return (
    ["passed", "not-gateway-port", "expired"].flatMap((best) => each.filter(({ outcome }) => outcome === best))[0] ??
    observation
  );
}
