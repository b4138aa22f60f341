import { get } from "node:http";
import type { Observation } from "@/lib/model/probe";
import type { HostPort } from "@/lib/net/ports";
import { observationOf, withDeadline } from "./outcome";

/** Asks for the probe path as Linkerd's controller does: only 200 passes. No redirect is followed, no body read. */
export function httpGet({ host, port }: HostPort, path: string, timeoutMs: number): Promise<Observation> {
  return withDeadline(timeoutMs, (finish) =>
    get({ host, port, path, agent: false, headers: { "User-Agent": "mirrorpath" } }, ({ statusCode = 0 }) =>
      finish({ outcome: statusCode === 200 ? "passed" : "bad-status", detail: `status ${statusCode}` }),
    ).on("error", (error) => finish(observationOf(error))),
  );
}
