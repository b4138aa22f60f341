import { createServer, type IncomingMessage, type Server } from "node:http";
import { text } from "node:stream/consumers";
import pLimit from "p-limit";
import { probeTargetSchema, type ProbeTarget } from "@/lib/model/probe";
import { isLoopback } from "@/lib/net/ip";
import { hostOfHeader } from "@/lib/net/url";
import type { AllowedTargets } from "@/lib/evidence/allowed";
import { probe } from "../probes/probe";
import { BUSY_STATUS, PROBE_ROUTE } from "../probes/prober-protocol";

const LARGEST_QUESTION = 4096;
/** Room for two dashboards whose 20 Links all hang. Beyond it a question is refused, since one that waits would time out. */
const MOST_AT_ONCE = 256;
const IDLE_MS = 120_000;

/** A web page can reach an open port-forward, but not with this content type, nor under a loopback name of its own. */
function isWellAsked({ method, url, headers }: IncomingMessage): boolean {
  return (
    method === "POST" &&
    url === PROBE_ROUTE &&
    headers["content-type"] === "application/json" &&
    isLoopback(hostOfHeader(headers.host)) &&
    Number(headers["content-length"]) <= LARGEST_QUESTION
  );
}

async function targetIn(request: IncomingMessage): Promise<ProbeTarget | undefined> {
  try {
    return isWellAsked(request) ? probeTargetSchema.parse(JSON.parse(await text(request))) : undefined;
  } catch {
    return undefined;
  }
}

/** `allowedTargets` gives a reason in place of the targets while the cluster cannot be read. */
export function proberServer(allowedTargets: () => AllowedTargets | string): Server {
  const limit = pLimit(MOST_AT_ONCE);
  const answer = async (request: IncomingMessage): Promise<[status: number, body: string]> => {
    const target = await targetIn(request);
    if (!target) return [400, `Ask with a POST of JSON to ${PROBE_ROUTE}.`];
    const allowed = allowedTargets();
    if (typeof allowed === "string") return [503, allowed];
    if (!allowed.has(target))
      return [
        403,
        "No Link, gateway or mirror has that address. For the API lane, the prober needs --link-credentials.",
      ];
    if (limit.activeCount >= MOST_AT_ONCE) return [BUSY_STATUS, "The prober is busy."];
    // Loopback here is the prober itself, which is no part of any path.
    return [200, JSON.stringify(await limit(() => probe(target, { roots: allowed.roots, isInside: false })))];
  };
  return createServer({ keepAliveTimeout: IDLE_MS }, (request, response) => {
    answer(request).then(
      ([status, body]) => response.writeHead(status).end(body),
      () => response.writeHead(500).end(),
    );
  });
}
