// Puts what went wrong with a request into words.
import { isRecord } from "@/lib/model/fields";
import { errorCode, errorMessage } from "../../input-error";
import { ReadError } from "./read-error";

const LONGEST_RETRY_AFTER_MS = 300_000;

const NETWORK_TROUBLE: Record<string, string> = {
  ECONNREFUSED: "refused the connection",
  ECONNRESET: "closed the connection",
  EPIPE: "closed the connection",
  ABORT_ERR: "closed the connection",
  ENOTFOUND: "has no DNS record",
  EAI_AGAIN: "could not be looked up in DNS",
  EHOSTUNREACH: "cannot be reached: there is no route to it",
  ENETUNREACH: "cannot be reached: there is no route to it",
};

export function down(server: string, trouble: string): ReadError {
  return new ReadError("unreachable", `${server} ${trouble}.`, { connection: "down" });
}

export function silent(server: string, waitedMs: number): ReadError {
  return down(server, `gave no answer within ${waitedMs / 1000} s`);
}

export function cutShort(server: string): ReadError {
  return new ReadError("unreachable", `${server} sent an incomplete reply.`, { connection: "cut" });
}

export function notKubernetes(server: string): ReadError {
  return new ReadError("unreachable", `${server} does not answer as a Kubernetes API server.`);
}

export function unreachable(server: string, error: unknown, hasProxy: boolean): ReadError {
  const code = errorCode(error) ?? "";
  const known = NETWORK_TROUBLE[code];
  if (known) return down(server, hasProxy ? `or its proxy ${known}` : known);
  const trouble = /CERT|SIGNATURE/.test(code)
    ? "has a certificate that the kubeconfig does not trust"
    : "cannot be read";
  return down(server, `${trouble}: ${errorMessage(error)}`);
}

/** The header holds seconds or a date. A watch that is already open can say it only in its Status. */
function retryAfterMs(header: string | undefined, details: unknown): number {
  const asked = header ?? (isRecord(details) ? String(details.retryAfterSeconds) : "");
  const milliseconds = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  return milliseconds > 0 ? Math.min(milliseconds, LONGEST_RETRY_AFTER_MS) : 0;
}

/** `body` is the Status object that came with the refusal, if any did. */
export function refused(
  server: string,
  status: number,
  body: Record<string, unknown> = {},
  retryAfter?: string,
): ReadError {
  const said = typeof body.message === "string" ? body.message.replace(/\.?$/, ".") : "";
  if (status === 401) {
    return new ReadError(
      "unauthorized",
      `${server} rejects the credentials (401): the token or certificate has expired, or is not valid there.`,
      { status },
    );
  }
  if (status === 403)
    return new ReadError("forbidden", `${server} denies access (403): ${said || "no reason given."}`, { status });
  return new ReadError(
    status === 404 ? "not-served" : "unreachable",
    `${server} answers with status ${status}. ${said}`.trim(),
    { status, retryAfterMs: retryAfterMs(retryAfter, body.details) },
  );
}
