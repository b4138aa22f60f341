import { once } from "node:events";
import { createSecureServer } from "node:http2";
import { createServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { certify } from "./support/certificates";
import { ApiClient } from "@/server/sources/live/api-client";
import { loginCredentials, withinLimits } from "@/server/sources/far-side/login-credentials";

const resolvingTo =
  (...addresses) =>
  (_host, { all }, done) =>
    done(null, all ? addresses.map((address) => ({ address, family: 4 })) : addresses[0], 4);

// Only the check is run here. Nothing is dialled.
test.each([
  [["10.0.0.1"], true, false],
  [["169.254.169.254"], false, true],
  [["10.0.0.1", "169.254.169.254"], true, true],
  [["fe80::1"], true, true],
  [["100.100.100.200"], true, true],
])("a name that leads to %j (all: %s) is refused: %s", async (addresses, all, isRefused) => {
  const error = await new Promise((done) => withinLimits(resolvingTo(...addresses))("api.example", { all }, done));
  expect(error?.message.includes("which is blocked") ?? false).toBe(isRefused);
});

test.each([
  ["HTTP/2", createSecureServer],
  ["HTTP/1.1", createServer],
])("over %s the checked address is the one dialled, and the certificate is held to the login", async (_, create) => {
  const [authority, other] = await Promise.all([certify("CN=root"), certify("CN=other")]);
  const { cert, key } = await certify("CN=api", { issuer: authority, dnsNames: ["kubernetes"] });
  const server = create({ cert, key, ALPNProtocols: ["http/1.1"] }, ({ headers }, reply) =>
    reply.end(headers.authorization),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const abort = new AbortController();
  onTestFinished(() => void (abort.abort(), server.close()));

  const url = `https://localhost:${server.address().port}`;
  let lookups = 0;
  const ask = (login) => {
    const resolve = (...given) => (lookups++, resolvingTo("127.0.0.1")(...given));
    const credentials = loginCredentials({ server: url, token: "t", ...login }, resolve);
    return new ApiClient({ cluster: { server: url } }, credentials, 30_000, abort.signal).text("/");
  };
  expect(await ask({ authority: authority.cert, serverName: "kubernetes" })).toBe("Bearer t");
  // Without HTTP/2, a second connection is made.
  expect(lookups).toBe(create === createServer ? 2 : 1);
  await expect(ask({ authority: authority.cert })).rejects.toThrow("does not trust");
  await expect(ask({ authority: other.cert, serverName: "kubernetes" })).rejects.toThrow("does not trust");
});
