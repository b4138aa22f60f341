import { expect, test } from "vitest";
import { reasonInLog } from "./rejections";

const POD = { metadata: { namespace: "links" }, spec: { serviceAccountName: "controller-east" } };
const line = (level, text) => `time="2026-09-01T12:00:00Z" level=${level} msg=${JSON.stringify(text)}\n`;
const forbidden = (account) =>
  line(
    "error",
    `Failed to watch: failed to list *v1.Service: services is forbidden: User "system:serviceaccount:links:${account}" cannot list`,
  );
const REVOKED = line(
  "error",
  "unable to create cluster watcher: cannot connect to api for target cluster east: the server has asked for the client to provide credentials",
);

test.each([
  ["a revoked token at the start", REVOKED, "unauthorized"],
  ["a revoked token in a watch", line("info", "failed to list *v1.Endpoints: Unauthorized"), "unauthorized"],
  ["a role that was taken away", forbidden("remote-access"), "forbidden"],
  [
    "another authority",
    line("error", "cannot connect to api for target cluster east: x509: unknown authority"),
    "untrusted",
  ],
  ["a refusal by its own cluster", forbidden("controller-east"), undefined],
  ["a refusal that has passed", REVOKED + line("info", "caches synced"), undefined],
  ["a server that is only out of reach", line("error", "failed to list *v1.Service: connection refused"), undefined],
  [
    "an annotation that quotes one",
    line("info", "Received: OnAddCalled: [note=failed to list: Unauthorized]"),
    undefined,
  ],
])("%s", (_, log, reason) => {
  expect(reasonInLog(log, POD)).toBe(reason);
});
