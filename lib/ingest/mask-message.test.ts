import { expect, test } from "vitest";
import { LONGEST_MESSAGE, maskMessage, withoutTokens } from "./mask-message";

test.each([
  'Get "https://admin:hunter2@db.example/health": refused',
  'Get "http://10.0.0.1/ready?sig=hunter2": timeout',
  "Liveness probe failed: DB_PASSWORD=hunter2 was refused",
  'Invalid value: {"apiKey": "two hunter2 words"}',
  "Exec hook [inlets-pro --token hunter2] failed",
  "Authorization: Bearer hunter2",
  "bad token eyJhbGciOi.hunter2.c2ln",
  "rejected Zm9vYmFy-hunter2_QUJDREVGR0g",
  "-----BEGIN PRIVATE KEY-----\nhunter2",
  `${"a ".repeat(990)}https://admin:hunter2@db.example`,
])("a secret is masked, and masking again changes nothing: %#", (message) => {
  const masked = maskMessage(message);
  expect([masked.includes("hunter2"), maskMessage(masked)]).toEqual([false, masked]);
});

test.each([
  "Successfully assigned linkerd-multicluster/linkerd-gateway-5d8f7c9b6d-x2x7k to node-1",
  'MountVolume.SetUp failed for volume "token" : secret "inlets-token" not found',
  'Readiness probe failed: Get "http://10.42.0.7:4191/ready": dial tcp 10.42.0.7:4191: connect: connection refused',
  'Back-off pulling image "cr.l5d.io/linkerd/proxy:edge-25.4.4"',
])("an ordinary message is kept whole: %s", (message) => {
  expect(maskMessage(message)).toBe(message);
});

test("a long message is cut", () => {
  const masked = maskMessage("word ".repeat(100_000));
  expect([masked.length <= LONGEST_MESSAGE, masked.endsWith("word …")]).toEqual([true, true]);
});

test.each([
  ["To sign in, open https://login.example/device?user_code=WDJB-MJHT&state=Zx81Kq0PmN4vB7cD2eF5gH8j", undefined],
  ["WDJB-MJHT", undefined],
  ["Error loading SSO Token: Token for prod has expired", undefined],
  ["a-bare-token-on-its-own", "<masked>"],
  ['got {"refresh_token": "abc"}', 'got {"refresh_token": <masked>'],
  ["using eyJhbGciOiJSUzI1NiJ9.e30.c2ln", "using <masked>"],
])("of a plugin's line %j a person can still act on what is left", (line, kept = line) => {
  expect(withoutTokens(line)).toBe(kept);
});

test.each(["password: hunter", "client_secret: hunter", "id_token: hunter", "Authorization: token hunter"])(
  "a plugin's line %s loses its secret",
  (line) => expect(withoutTokens(line)).not.toContain("hunter"),
);
