import { expect, test } from "vitest";
import { FRONTEND_IDENTITY, refused, reportWith, sent, served } from "@/e2e/scenarios/calls";
import { fixOf, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const atPods = (status, refusals, answered = {}) =>
  reportWith(loadBalancerPair(), {
    "west/frontend": { sent: [sent({ 200: 20, [status]: 10 })] },
    "east/podinfo": { served: [served({ 200: 20, ...answered }, refusals)] },
  });

test.each([
  [
    403,
    refused("denied", 10, { policy: "admin" }),
    "denies 33% of the calls from `test/frontend` to `test/podinfo-east` on port 9898 (route `admin`)",
  ],
  [
    404,
    refused("no-route", 10),
    "has no route for 33% of the calls from `test/frontend` to `test/podinfo-east` on port 9898",
  ],
  [
    "grpc 8",
    refused("rate-limited", 10),
    "rate-limits 33% of the calls from `test/frontend` to `test/podinfo-east` on port 9898",
  ],
])("a %s that the pods' proxy made names its Server", (status, refusals, words) => {
  const report = atPods(status, refusals);
  expect(verdictOf(report)).toEqual(["degraded", "warning calls-rejected traffic:service>pods"]);
  expect(report.findings[0].summary).toBe(`Server \`test/podinfo\` in \`east\` ${words}.`);
  expect(fixOf(report, "calls-rejected")).toContain(
    "kubectl --context east -n test describe servers.policy.linkerd.io/podinfo",
  );
});

test("a denial at the gateway counts only for the identity that was denied", () => {
  const denying = (client) =>
    reportWith(loadBalancerPair(), {
      "west/frontend": { sent: [sent({ 403: 30 })] },
      "east/linkerd-gateway": {
        served: [served({}, { port: 4143, client, ...refused("denied", 30, { server: "linkerd-gateway" }) })],
      },
    });
  expect(verdictOf(denying(FRONTEND_IDENTITY))).toEqual([
    "failing",
    "error calls-rejected traffic:loadbalancer>gateway",
  ]);
  expect(denying("someone.else").findings.map(({ code }) => code)).toEqual(["calls-failing"]);
});

test.each([403, 404, 429])("a %s that the application made is no fault", (status) => {
  expect(verdictOf(atPods(status, {}, { [status]: 10 }))).toEqual(["working"]);
});

test("where both answer 404, only the proxy's share is blamed", () => {
  expect(atPods(404, refused("no-route", 5), { 404: 5 }).mirrors[0].calls.failedRatio).toBe(0.1667);
});
