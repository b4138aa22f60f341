import { expect, test } from "vitest";
import { certify } from "./support/certificates";
import { vet } from "@/server/sources/far-side/vet";

const SERVER = "https://east.example:6443";
const SECRET = "never-shown";

const kubeconfig = (cluster = {}, user = {}) => ({
  "current-context": "east",
  contexts: [{ name: "east", context: { cluster: "c", user: "u" } }],
  clusters: [{ name: "c", cluster: { server: SERVER, ...cluster } }],
  users: [{ name: "u", user: { token: SECRET, ...user } }],
});

test("inline settings are taken, and what does nothing is passed over", async () => {
  const { cert, key } = await certify("CN=reader");
  const cluster = {
    "certificate-authority-data": btoa(cert),
    "tls-server-name": "kubernetes",
    "insecure-skip-tls-verify": false,
    extensions: [{ name: "cluster_info" }],
  };
  const user = { "client-certificate-data": btoa(cert), "client-key-data": btoa(key), exec: null };
  expect(vet(kubeconfig(cluster, user))).toEqual({
    login: { server: SERVER, authority: cert, serverName: "kubernetes", token: SECRET, certificate: cert, key },
  });
});

test.each([
  [{}, { exec: { command: SECRET } }, "exec, which would run a command"],
  [{}, { "auth-provider": { name: "gcp", config: { "cmd-path": SECRET } } }, "would run a command"],
  [{}, { tokenFile: SECRET }, "tokenFile, which would read a file"],
  [{}, { "client-certificate": SECRET }, "would read a file"],
  [{}, { "client-key": SECRET }, "would read a file"],
  [{ "certificate-authority": SECRET }, {}, "would read a file"],
  [{}, { "token-file": SECRET }, "a setting other than token"],
  [{}, { [SECRET]: "x" }, "a setting other than token"],
  [{ "proxy-url": `http://${SECRET}` }, {}, "through a proxy"],
  [{}, { as: SECRET }, "another user"],
  [{}, { "as-groups": [SECRET] }, "another user"],
  [{}, { password: SECRET }, "does not accept"],
  [{ "insecure-skip-tls-verify": true }, {}, "an unverified server"],
  [{ server: "http://east.example" }, {}, "plain http"],
  [{ server: `file:///${SECRET}` }, {}, "no https URL"],
  [{ server: `https://u:${SECRET}@east.example` }, {}, "user or password"],
  [{ "certificate-authority-data": SECRET }, {}, "no certificate"],
  [{ "tls-server-name": `${SECRET} x` }, {}, "not a host name"],
  [{}, { token: `${SECRET}\r\nx: y` }, "stray characters"],
  [{}, { token: [SECRET] }, "not text"],
  [{}, { token: "" }, "neither a token nor"],
  [{}, { "client-key-data": btoa(SECRET) }, "only one of"],
  [{}, { "client-certificate-data": btoa(SECRET), "client-key-data": btoa(SECRET) }, "damaged"],
])("%j %j is refused, and not quoted", (cluster, user, cause) => {
  const vetted = vet(kubeconfig(cluster, user));
  expect(vetted).toEqual({ refusal: expect.stringContaining(cause) });
  expect(vetted.refusal).not.toContain(SECRET);
});

test.each(["169.254.169.254", "2852039166", "0xa9.0xfe.1", "[::ffff:169.254.169.254]", "[fd00:ec2::254]", "0.0.0.0"])(
  "the server %s is refused",
  (host) => expect(vet(kubeconfig({ server: `https://${host}` })).refusal).toContain("link-local, metadata"),
);

test.each([
  [{}, "not a kubeconfig"],
  [{ ...kubeconfig(), "current-context": "gone" }, "lacks the context"],
  [{ ...kubeconfig(), users: "none" }, "lacks the user"],
  [{ ...kubeconfig(), clusters: [null] }, "lacks the cluster"],
])("a broken kubeconfig (%#) names its cause", (broken, cause) => expect(vet(broken).refusal).toContain(cause));
