import type { IncomingMessage, ServerResponse } from "node:http";
import { askedOf, STREAM_ROUTE } from "@/lib/stream/protocol";
import { errorMessage } from "../input-error";
import type { Hub } from "../stream/hub";
import { viewRequest } from "../stream/shared-view";
import { pathOf } from "./guard";
import { reply } from "./reply";

const MOST_VIEWS_IN_A_STREAM = 12;

const STREAM_HEADERS = {
  "Content-Type": "text/event-stream; charset=utf-8",
  // Both ask a proxy to pass each piece on as it comes.
  "Cache-Control": "no-store, no-transform",
  "X-Accel-Buffering": "no",
};

/** Gives the reason if it opens none. */
function openStream(
  hub: Hub,
  search: URLSearchParams,
  response: ServerResponse,
): [status: number, text: string] | undefined {
  const { views, isPoll } = askedOf(search);
  if (views.length === 0 || views.length > MOST_VIEWS_IN_A_STREAM)
    return [400, `Name 1 to ${MOST_VIEWS_IN_A_STREAM} views, each with view=.`];
  const wanted = views.flatMap(({ key, tag }) => {
    const request = viewRequest(key);
    return request ? [{ ...request, tag }] : [];
  });
  if (wanted.length < views.length) return [404, "There is no such view."];
  if (!hub.hasRoomFor(wanted)) return [503, "Too many pages are open on this server."];
  try {
    hub.start();
  } catch (error) {
    return [500, `Diagnosing failed, which is a bug in mirrorpath: ${errorMessage(error)}`];
  }
  hub.add(response.writeHead(200, STREAM_HEADERS), wanted, isPoll);
  return undefined;
}

/** Gives a handler that answers a request for a stream, and says whether it was one. */
export function streamHandler(hub: Hub): (request: IncomingMessage, response: ServerResponse) => boolean {
  return ({ url = "", method }, response) => {
    if (pathOf(url) !== STREAM_ROUTE) return false;
    if (method === "HEAD") response.writeHead(200, STREAM_HEADERS).end();
    // One that closed while it was being admitted would never give its place back.
    else if (!response.destroyed) {
      const refusal = openStream(hub, new URLSearchParams(url.slice(STREAM_ROUTE.length)), response);
      if (refusal) reply(response, refusal[0], `${refusal[1]}\n`);
    }
    return true;
  };
}
