import { expect, test } from "vitest";
import { MASKED } from "../model/container-words";
import { keptMessage } from "./event-message";

const QUOTED = [
  "mysql -uroot -phunter",
  "redis-cli -a hunter",
  "app:hunter@tcp(db:3306)",
  "Authorization: token hunter",
  "the password is hunter",
];
const CARRIERS = [
  ["Unhealthy", (text) => `Liveness probe failed: ${text}`],
  [
    "Unhealthy",
    (text) => `Readiness probe errored: rpc error: code = Unknown desc = command "${text}" timed out after 1s`,
  ],
  ["Unhealthy", (text) => `Startup probe failed: Get "http://10.0.0.1:80/${text}": dial tcp 10.0.0.1:80: i/o timeout`],
  ["ProbeWarning", (text) => `Readiness probe warning: Probe terminated redirects, Response body: ${text}`],
  [
    "FailedPreStopHook",
    (text) => `Exec lifecycle hook ([${text}]) for Container "db" failed - error: command '${text}' exited with 1`,
  ],
  ["Failed", (text) => `Error: failed to create containerd task: exec: "${text}": executable file not found in $PATH`],
  ["FailedMount", (text) => `MountVolume.SetUp failed for volume "v" : mount failed Mounting command: ${text}`],
  ["FailedCreate", (text) => `Error creating: admission webhook "policy" denied the request: ${text}`],
  [
    "FailedMount",
    (text) => `MountVolume.SetUp failed for volume "v" : rpc error: code = Internal desc = connect ${text}`,
  ],
  ["FailedCreate", (text) => `Error creating: failed calling webhook "policy": ${text}`],
  [
    "FailedCreate",
    (text) => `Error creating: pods "db" is forbidden: ValidatingAdmissionPolicy denied request: [${text}]`,
  ],
  ["SyncLoadBalancerFailed", (text) => `Error syncing load balancer: ${text}`],
  ["Failed", (text) => `Failed to pull image "db:1": ${text}`],
  ["BackOff", (text) => `Liveness probe failed: ${text}`],
  ["ReconcileError", (text) => `Cannot run ${text}`],
  ["ReconcileError", (text) => text],
];

test.each(CARRIERS)("%s keeps nothing that it quotes: %#", (reason, carrying) => {
  for (const text of QUOTED) {
    const kept = keptMessage(reason, carrying(text));
    expect(kept).not.toContain("hunter");
    expect(keptMessage(reason, kept)).toBe(kept);
  }
});

test.each([
  ["Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503", undefined],
  [
    "Unhealthy",
    'Liveness probe failed: Get "http://10.42.0.7:4191/live": dial tcp 10.42.0.7:4191: connect: connection refused',
    "Liveness probe failed: dial tcp 10.42.0.7:4191: connection refused",
  ],
  ["Unhealthy", "Liveness probe failed: ERROR 1045", `Liveness probe failed: ${MASKED}`],
  ["FailedPostStartHook", "PostStartHook failed", undefined],
  ["BackOff", "Back-off restarting failed container app in pod web-5d8f_shop", undefined],
  ["Failed", "Error: ImagePullBackOff", undefined],
  ["Failed", 'Error: secret "db" not found', undefined],
  ["FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu.", undefined],
  ["SyncLoadBalancerFailed", "Error syncing load balancer: failed to ensure load balancer: no subnets", undefined],
  ["FailedMount", 'MountVolume.SetUp failed for volume "api-token" : secret "db" not found', undefined],
  [
    "FailedCreate",
    'Error creating: pods "web-5d8f" is forbidden: exceeded quota: pods=9',
    `Error creating: pods "web-5d8f" is forbidden: exceeded quota: ${MASKED}`,
  ],
  ["Failed", 'Failed to pull image "ghcr.io/shop/web:1.2": not found', undefined],
  ["Paused", "Waiting for 2 replicas.", undefined],
])("of %s, %s, what Kubernetes wrote is kept", (reason, message, kept = message) => {
  expect(keptMessage(reason, message)).toBe(kept);
});
