import { expect, test } from "vitest";
import { KubeconfigCredentials } from "./credentials";

function authOf(user, cluster = {}) {
  const context = { name: "west", cluster: { server: "https://127.0.0.1:1", ...cluster }, user };
  return new KubeconfigCredentials(context, 30_000, new AbortController().signal).options();
}

const plugin = (status) => ({ command: "echo", args: [JSON.stringify({ status })] });
const provider = { name: "gcp", config: { "access-token": "provided", expiry: "2999-01-01T00:00:00Z" } };

test.each([
  ["nothing", {}, {}],
  ["a token, which may end in a line break", { token: "t\n" }, { authorization: "Bearer t" }],
  ["a user name alone", { username: "me" }, { authorization: `Basic ${btoa("me:")}` }],
  ["a token before a password", { token: "t", username: "me", password: "p" }, { authorization: "Bearer t" }],
  ["a token before a plugin's", { token: "t", exec: plugin({ token: "u" }) }, { authorization: "Bearer t" }],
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
  expect((await authOf({}, { "tls-server-name": "api" })).tls).toEqual({ servername: "api" });
  expect((await authOf({}, { "insecure-skip-tls-verify": true })).tls).toEqual({ rejectUnauthorized: false });
});

test("a plugin's certificate is used unless the user has one", async () => {
  const exec = plugin({ clientCertificateData: "issued", clientKeyData: "key" });
  expect((await authOf({ exec })).tls).toEqual({ cert: "issued", key: "key" });
  expect(String((await authOf({ exec, "client-certificate-data": btoa("own") })).tls.cert)).toBe("own");
});

test("a token that fits in no header is not quoted", async () => {
  await expect(authOf({ token: "hunter2\nb" })).rejects.toThrow(/^The credentials .* cannot be used\.$/);
});
