import type { Observation, ProbeOutcome, ProbeTarget } from "../model/probe";
import { hostPort } from "../net/ports";

/** Each completes "The connection …". */
export const OUTCOME_WORDS: Record<ProbeOutcome, string> = {
  passed: "passed",
  "no-dns": "got no DNS answer",
  refused: "was refused",
  "timed-out": "timed out",
  unreachable: "had no route",
  reset: "was closed without an answer",
  "not-tls": "was answered without TLS",
  "tls-rejected": "was rejected in the TLS handshake",
  "tls-terminated": "had its TLS terminated outside the mesh",
  "other-identity": "was answered by a different identity",
  "other-root": "got a certificate from a different trust root",
  expired: "got an expired certificate",
  "not-gateway-port": "reached the gateway's pod, but not its data port",
  "not-http": "was answered without HTTP",
  "bad-status": "got an HTTP error",
  inconclusive: "was inconclusive",
};

export function probeName({ type, host, port, path = "", method = "GET" }: ProbeTarget): string {
  const socket = hostPort(host, port);
  return {
    handshake: `TLS handshake with ${socket}`,
    tls: `TLS connection to ${socket}`,
    connect: `TCP connection to ${socket}`,
    dns: `DNS lookup of ${host}`,
    http: `GET ${socket}${path}`,
    request: `${method} ${socket}${path}`,
  }[type];
}

/** A result in a word or two, to stand on its hop. */
export function shortResult({ outcome, latencyMs }: Pick<Observation, "outcome" | "latencyMs">): string {
  return outcome === "passed" ? `${latencyMs ?? 0} ms` : outcome.replaceAll("-", " ");
}
