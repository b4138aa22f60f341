import { get } from "node:http";
import type { Observation } from "@/lib/model/probe";
import type { HostPort } from "@/lib/net/ports";
import { observationOf, withDeadline } from "./outcome";

/** A policy may shut our plain GET out, and let Linkerd's own probe in by its mTLS. */
const OUTCOMES: Record<number, Observation["outcome"]> = { 200: "passed", 403: "inconclusive" };

function observationOfStatus(httpStatus: number): Observation {
  const [outcome, detail] = [OUTCOMES[httpStatus], `status ${httpStatus}`];
  return outcome ? { outcome, detail } : { outcome: "bad-status", detail, httpStatus };
}

/** Asks for the probe path as Linkerd's controller does. No redirect is followed, no body read. */
export function httpGet({ host, port }: HostPort, path: string, timeoutMs: number): Promise<Observation> {
  return withDeadline(timeoutMs, (finish) =>
    get({ host, port, path, agent: false, headers: { "User-Agent": "mirrorpath" } }, ({ statusCode = 0 }) =>
      finish(observationOfStatus(statusCode)),
    ).on("error", (error) => finish(observationOf(error))),
  );
}
