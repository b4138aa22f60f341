import { expect, onTestFinished, test, vi } from "vitest";
import { KubeconfigCredentials } from "./credentials";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function authOf(user, cluster = {}) {
  const context = { name: "west", cluster: { server: "https://127.0.0.1:1", ...cluster }, user };
  return new KubeconfigCredentials(context, 30_000, new AbortController().signal).options();
}

const SYSTEM_TRUST = { ca: expect.any(Buffer), allowPartialTrustChain: true };
const plugin = (status) => ({ command: "echo", args: [JSON.stringify({ status })] });
const provider = { name: "gcp", config: { "access-token": "provided", expiry: "2999-01-01T00:00:00Z" } };

test.each([
  ["nothing", {}, {}],
  ["a token, which may end in a line break", { token: "t\n" }, { authorization: "Bearer t" }],
  ["a user name alone", { username: "me" }, { authorization: `Basic ${btoa("me:")}` }],
  ["a token before a password", { token: "t", username: "me", password: "p" }, { authorization: "Bearer t" }],
  ["a token before a plugin's", { token: "t", exec: { command: "false" } }, { authorization: "Bearer t" }],
  ["an auth provider", { "auth-provider": provider }, { authorization: "Bearer provided" }],
  [
    "impersonation",
    { as: "me", "as-groups": ["a", "b"] },
    { "impersonate-user": "me", "impersonate-group": ["a", "b"] },
  ],
])("the headers for %s", async (_, user, headers) => {
  expect((await authOf(user)).headers).toEqual(headers);
});

test("TLS is verified unless the cluster says otherwise", async () => {
  expect((await authOf({}, { "tls-server-name": "api" })).tls).toEqual({ ...SYSTEM_TRUST, servername: "api" });
  expect((await authOf({}, { "insecure-skip-tls-verify": true })).tls).toEqual({
    allowPartialTrustChain: true,
    rejectUnauthorized: false,
  });
});

test("a plugin's certificate is used unless the user has one", async () => {
  const exec = plugin({ clientCertificateData: "issued", clientKeyData: "key" });
  expect((await authOf({ exec })).tls).toEqual({ ...SYSTEM_TRUST, cert: "issued", key: "key" });
  expect(String((await authOf({ exec, "client-certificate-data": btoa("own") })).tls.cert)).toBe("own");
});

test("a token that fits in no header is not quoted", async () => {
  await expect(authOf({ token: "hunter2\nb" })).rejects.toThrow(/^The credentials .* cannot be used\.$/);
});

test.each([
  ["fails", "exit 255", [0, 10, 70, 190, 490]],
  ["waits for a sign-in", "sleep 60", [0, 120, 420]],
])(
  "a plugin that %s is run again after ever longer pauses, and at once when its entry changes",
  async (_, script, expected) => {
    vi.useFakeTimers({ toFake: ["performance"] });
    const log = join(mkdtempSync(join(tmpdir(), "plugin-")), "runs");
    onTestFinished(() => (vi.useRealTimers(), rmSync(join(log, ".."), { recursive: true })));
    const user = { exec: { command: "sh", args: ["-c", `echo >> ${log}; ${script}`] } };
    const context = { name: "west", cluster: { server: "https://127.0.0.1:1" }, user };
    const credentials = new KubeconfigCredentials(
      context,
      script === "exit 255" ? 30_000 : 1000,
      new AbortController().signal,
    );
    const ranAt = [];
    for (let seconds = 0; seconds <= 500; seconds += 5) {
      await expect(credentials.options()).rejects.toThrow("The credential plugin sh");
      if (readFileSync(log).length > ranAt.length) ranAt.push(seconds);
      vi.advanceTimersByTime(5000);
    }
    expect(ranAt).toEqual(expected);
    credentials.replace({ token: "t" });
    expect((await credentials.options()).headers).toEqual({ authorization: "Bearer t" });
  },
);
