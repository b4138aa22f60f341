import { request, type IncomingMessage } from "node:http";
import type { Observation, ProbeTarget } from "@/lib/model/probe";
import { hostPort } from "@/lib/net/ports";
import { observationOf, withDeadline } from "./outcome";

/** The statuses with which a proxy or the gateway says that it could not deliver. */
const UNDELIVERED = [502, 503, 504, 508];
const LONGEST_ERROR = 200;

function judge({ statusCode = 0, headers }: IncomingMessage): Observation {
  const proxyError = headers["l5d-proxy-error"]?.toString().slice(0, LONGEST_ERROR);
  const detail = `status ${statusCode}${proxyError ? `, ${proxyError}` : ""}`;
  if (statusCode < 400) return { outcome: "passed", detail };
  // A 403 may be a policy that admits the real callers and not the prober, and a 404 or 500 is the application's own.
  const isUndelivered = statusCode !== 403 && (proxyError !== undefined || UNDELIVERED.includes(statusCode));
  return isUndelivered
    ? { outcome: "bad-status", detail, httpStatus: statusCode }
    : { outcome: "inconclusive", detail };
}

/** A real request through a mirror. It ends at the headers: no redirect is followed, and no body is read. */
export function mirrorRequest(
  address: string,
  { host, port, path, method }: ProbeTarget,
  timeoutMs: number,
): Promise<Observation> {
  const headers = { Host: hostPort(host, port), "User-Agent": "mirrorpath" };
  return withDeadline(timeoutMs, (finish) =>
    request({ host: address, port, path, method, headers, agent: false }, (response) => finish(judge(response)))
      .on("error", (error) => finish(observationOf(error)))
      .end(),
  );
}
