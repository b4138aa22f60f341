import type { ProbeOutcome } from "../model/probe";

/** Each completes "The connection …". */
export const OUTCOME_WORDS: Record<ProbeOutcome, string> = {
  passed: "passed",
  "no-dns": "got no DNS answer",
  refused: "was refused",
  "timed-out": "timed out",
  unreachable: "found no route",
  reset: "was closed without an answer",
  "not-tls": "was answered without TLS",
  "tls-rejected": "was rejected in the TLS handshake",
  "other-identity": "was answered under another identity",
  "other-root": "met a certificate from another root",
  expired: "met an expired certificate",
  "not-gateway-port": "reached the gateway's pod, but not its data port",
  "not-http": "was answered without HTTP",
  "bad-status": "got an HTTP error",
  inconclusive: "proved nothing",
};
