// The servers here are no Kubernetes API: they stand for whatever else a target's kubeconfig may lead to.
import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import { pipeline, Readable } from "node:stream";
import { createGzip } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { loginCredentials } from "@/server/sources/far-side/login-credentials";
import { ApiClient } from "@/server/sources/live/api-client";
import { Collection } from "@/server/sources/live/collection";
import { certify } from "./support/certificates";
import { listen } from "./support/sockets";

const MB = 2 ** 20;
const TOO_MUCH = "more than the limit of 128 MB";
const SPACES = Buffer.alloc(MB / 4, " ");

async function clientOf(create) {
  const authority = await certify("CN=root");
  const { cert, key } = await certify("CN=api", { issuer: authority, ips: ["127.0.0.1"] });
  const seen = { bytes: 0, open: 0 };
  function* repeated(piece, times = Infinity) {
    for (let turn = 0; turn < times; turn++) {
      seen.bytes += piece.length;
      yield piece;
    }
  }
  const { port, close } = await listen(
    create({ cert, key }, ({ url }, reply) => {
      if (url === "/readyz") return void reply.end("ok");
      if (url.startsWith("/api/v1/pods")) return void reply.end('{"items":[{}],"metadata":{"continue":"again"}}');
      seen.open++;
      reply.once("close", () => seen.open--);
      const isPacked = url === "/packed";
      reply.writeHead(url === "/refusal" ? 403 : 200, isPacked ? { "content-encoding": "gzip" } : {});
      const pieces =
        url === "/events" ? repeated(`{}${SPACES}\n`, 600) : repeated(SPACES, url === "/page" ? 20 : undefined);
      const body = Readable.from(pieces, { objectMode: false });
      pipeline([body, ...(isPacked ? [createGzip({ level: 1 })] : []), reply], () => undefined);
    }),
  );
  const abort = new AbortController();
  onTestFinished(() => (abort.abort(), close()));
  const server = `https://127.0.0.1:${port}`;
  const credentials = loginCredentials({ server, authority: authority.cert, token: "t" });
  return { client: new ApiClient({ cluster: { server } }, credentials, 30_000, abort.signal), seen };
}

async function countOf(events) {
  let count = 0;
  while (!(await events.next()).done) count++;
  return count;
}

describe.each([
  ["HTTP/2", createSecureServer],
  ["HTTP/1.1", createServer],
])("over %s", (_, create) => {
  test.each([
    ["a reply", (client) => client.text("/"), TOO_MUCH],
    ["a compressed reply", (client) => client.text("/packed"), TOO_MUCH],
    ["a watch's line", (client) => countOf(client.stream("/", {})), TOO_MUCH],
    ["a refusal", (client) => client.text("/refusal"), "denies access (403): no reason given."],
  ])("%s without end is given up, and the next is read", async (_, ask, message) => {
    const { client, seen } = await clientOf(create);
    await expect(ask(client)).rejects.toThrow(message);
    await expect.poll(() => seen.open, { timeout: 30_000 }).toBe(0);
    expect((await client.text("/page")).length).toBe(5 * MB);
  });
});

test("replies that are open at once share the limit", async () => {
  const { client, seen } = await clientOf(createSecureServer);
  const outcomes = Array.from({ length: 4 }, () => client.text("/"));
  const failures = outcomes.map((outcome) => outcome.catch(({ message }) => ({ message, sent: seen.bytes })));
  const { message, sent } = await Promise.race(failures);
  expect(message).toContain(TOO_MUCH);
  expect(sent).toBeLessThan(200 * MB);
});

test("a watch may send more than the limit in all", async () => {
  const { client } = await clientOf(createSecureServer);
  expect(await countOf(client.stream("/events", {}))).toBe(600);
});

test("a list that always has another page is given up, and leaves no place to watch from", async () => {
  const { client } = await clientOf(createSecureServer);
  const pods = new Collection(client, { plural: "pods" }, "v1", new AbortController().signal);
  await expect(pods.list(() => undefined)).rejects.toThrow("sent a list that did not end after 5000 pages");
  expect(pods.resourceVersion).toBeUndefined();
});
