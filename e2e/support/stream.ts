import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { onTestFinished } from "vitest";
import { patched } from "@/lib/stream/patch";
import { messageReader, streamUrl, type Heartbeat, type Update, type Wanted } from "@/lib/stream/protocol";

export interface Stream {
  response: IncomingMessage;
  /** By key, as the patches so far make them. */
  answers: Record<string, object>;
  updates: Update[];
  heartbeats: Heartbeat[];
}

/** Reads views as a tab does, until the test ends. */
export async function openStream(url: string, views: (string | Wanted)[], { isPoll = false, held = {} } = {}) {
  const wanted = views.map((view) => (typeof view === "string" ? { key: view } : view));
  const request = get(url + streamUrl(wanted, isPoll), { agent: false });
  onTestFinished(() => void request.destroy());
  const [response] = await once(request, "response");
  const stream: Stream = { response, answers: { ...held }, updates: [], heartbeats: [] };
  const messagesIn = messageReader();
  if (response.statusCode !== 200) return stream;
  response.setEncoding("utf8").on("data", (text) => {
    for (const message of messagesIn(text)) {
      if ("ages" in message) stream.heartbeats.push(message);
      else {
        stream.updates.push(message);
        stream.answers[message.key] = patched(stream.answers[message.key], message.patch);
      }
    }
  });
  return stream;
}
