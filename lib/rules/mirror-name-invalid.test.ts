import { expect, test } from "vitest";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { MEMBER } from "@/e2e/scenarios/modes";
import { loadBalancerPair, settled, westAndEast } from "@/e2e/scenarios/pairs";

function exporting(length) {
  const pair = loadBalancerPair();
  pair.target.withApp("test", "a".repeat(length), [{ port: 80 }], true).settle();
  return pair;
}

test("a name of 64 characters is listed with its reason, and leaves the other mirrors alone", () => {
  const report = reportOf(exporting(59));
  expect(verdict(exporting(59))).toEqual(["untested", "warning mirror-name-invalid traffic:client>mirror"]);
  expect(report.unmirrored).toMatchObject([{ cluster: "east", reason: expect.stringContaining("64 characters") }]);
  expect(fixOf(report, "mirror-name-invalid")).toContain(`name: ${"a".repeat(58)}\n`);
});

test("it is an error when the Link mirrors nothing else", () => {
  const pair = exporting(59);
  pair.source.remove("Service", "podinfo-east");
  pair.target.remove("Service", "podinfo");
  expect(verdict(pair)).toEqual(["error mirror-name-invalid traffic:client>mirror"]);
});

test("a federated Service's suffix counts too", () => {
  const pair = exporting(54);
  pair.target.find("Service", "a".repeat(54)).metadata.labels = MEMBER;
  expect(verdict(pair)).toEqual(["untested", "warning mirror-name-invalid traffic:client>mirror"]);
});

test("a name of exactly 63 is fine", () => {
  const { source, target } = westAndEast({}, {});
  target.withApp("test", "a".repeat(58), [{ port: 80 }], true).withGateway("LoadBalancer", "203.0.113.10");
  source.linkTo(target, {
    address: "203.0.113.10",
    port: 4143,
    probePort: 4191,
    apiServer: "https://192.168.111.6:6443",
  });
  expect(verdict(settled({ source, target }))).toEqual(["untested", "untested"]);
});
