import { once } from "node:events";
import { createServer } from "node:https";
import { expect, onTestFinished, test } from "vitest";
import { certify } from "./support/certificates";
import { Target } from "@/server/sources/far-side/target";

test("a token that a proxy quotes in its refusal stays out of the snapshot", async () => {
  const authority = await certify("CN=root");
  const { cert, key } = await certify("CN=proxy", { issuer: authority, ips: ["127.0.0.1"] });
  const proxy = createServer({ cert, key }, ({ headers }, reply) =>
    reply.writeHead(403).end(JSON.stringify({ message: `${headers.authorization} is not welcome` })),
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const login = {
    server: `https://127.0.0.1:${proxy.address().port}`,
    authority: authority.cert,
    token: "never-shown",
  };
  const target = new Target(
    {
      name: "east",
      credentials: "link",
      caller: "west",
      links: [],
      logins: [{ origin: "a Secret", vetted: { login } }],
    },
    { watch: false, readsEvents: false, timeoutMs: 30_000, onChange: () => undefined, onEvents: () => undefined },
  );
  onTestFinished(() => void (target.stop(), proxy.close()));
  await expect.poll(() => target.connection.isLoading, { timeout: 45_000 }).toBe(false);
  expect(target.snapshot().reads.Service.message).toContain("Bearer [token] is not welcome");
  expect(JSON.stringify(target.snapshot())).not.toContain(login.token);
});
