import { expect, test } from "vitest";
import { annotatePods, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsPair } from "@/e2e/scenarios/pairs";

const SKIP = "config.linkerd.io/skip-outbound-ports";

function clientWith(annotations) {
  const pair = inletsPair();
  annotatePods(pair.target, "linkerd-tunnel-client", { [SKIP]: "", ...annotations });
  return pair;
}

test("a meshed client that skips neither port fails the mirror, and the fix keeps what it skips today", () => {
  const report = reportOf(clientWith({ [SKIP]: "443" }));
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-client-intercepted traffic:tunnel-client>gateway"]);
  expect(fixOf(report, "tunnel-client-intercepted")).toContain('"443,4143,4191"');
});

test("with only the data port skipped, only the probe lane is down", () => {
  expect(verdict(clientWith({ [SKIP]: "4143" }))).toEqual([
    "degraded",
    "warning tunnel-client-intercepted probe:tunnel-client>gateway",
  ]);
});

test("the init container's arguments outrank an annotation that was added later", () => {
  const pair = inletsPair();
  pair.target.find("Pod", "linkerd-tunnel-client").spec.initContainers = [
    { name: "linkerd-init", args: ["--outbound-ports-to-ignore", "4567,4568"] },
  ];
  expect(fixOf(reportOf(pair), "tunnel-client-intercepted")).toContain('"4567,4568,4143,4191"');
});

test("skip-subnets does not help, since it exempts only inbound connections", () => {
  expect(verdict(clientWith({ "config.linkerd.io/skip-subnets": "10.43.0.0/16" }))[0]).toBe("failing");
});

test.each([
  ["a range over both ports", { [SKIP]: "4000-4200" }],
  ["no sidecar", { "linkerd.io/inject": "disabled" }],
])("a client with %s is fine", (_, annotations) => {
  expect(verdict(clientWith(annotations))).toEqual(["untested"]);
});
