import { setImmediate as nextTurn } from "node:timers/promises";
import type { Reply } from "../views/reply";
import { jsonPieces } from "./json-pieces";

export function jsonResponse(body: unknown): Response {
  return Response.json(body, { headers: { "Cache-Control": "no-store" } });
}

/** For what grows with the fleet. It is written as fast as it is read, and other requests go on between its pieces. */
export function largeJsonResponse(body: object): Response {
  const pieces = jsonPieces(body);
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      await nextTurn();
      const { done, value } = pieces.next();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
  });
  return new Response(stream, { headers: { "Cache-Control": "no-store", "Content-Type": "application/json" } });
}

/** A refusal, in a sentence that a page can show as it is. */
export function textResponse(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, { status, headers: { "Cache-Control": "no-store", ...headers } });
}

export function replyResponse(reply: Reply<unknown>): Response {
  return "problem" in reply ? textResponse(reply.status, reply.problem) : jsonResponse(reply.value);
}
