import type { Observation, ProbeOutcome } from "@/lib/model/probe";
import { errorCode, errorMessage } from "../input-error";

const BY_CODE: Record<string, ProbeOutcome> = {
  ENOTFOUND: "no-dns",
  ENODATA: "no-dns",
  EAI_AGAIN: "no-dns",
  ECONNREFUSED: "refused",
  ETIMEDOUT: "timed-out",
  EHOSTUNREACH: "unreachable",
  ENETUNREACH: "unreachable",
  ECONNRESET: "reset",
  EPIPE: "reset",
  ERR_SSL_WRONG_VERSION_NUMBER: "not-tls",
  ERR_SSL_PACKET_LENGTH_TOO_LONG: "not-tls",
};

/** An error of our own, such as running out of file descriptors, says nothing about the path. */
export function observationOf(error: unknown): Observation {
  const code = errorCode(error) ?? "";
  const outcome =
    BY_CODE[code] ??
    (code.startsWith("ERR_SSL_") ? "tls-rejected" : code.startsWith("HPE_") ? "not-http" : "inconclusive");
  return { outcome, detail: code || errorMessage(error) };
}

/** Runs one attempt under a deadline that dripping bytes cannot extend, and always closes its socket. */
export function withDeadline(
  timeoutMs: number,
  start: (finish: (observation: Observation) => void) => { destroy: () => void },
): Promise<Observation> {
  return new Promise((resolve) => {
    const finish = (observation: Observation): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(observation);
    };
    const socket = start(finish);
    const timer = setTimeout(
      () => finish({ outcome: "timed-out", detail: `no answer within ${timeoutMs / 1000} s` }),
      timeoutMs,
    );
  });
}
