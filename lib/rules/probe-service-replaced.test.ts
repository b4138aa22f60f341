import { expect, test } from "vitest";
import { fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsReport, nodePortPair } from "@/e2e/scenarios/pairs";

test("an ExternalName probe Service is a false green", () => {
  const report = reportOf(inletsReport());
  expect(verdictOf(report)).toContain("warning probe-service-replaced probe:client>mirror");
  expect(fixOf(report, "probe-service-replaced")).toContain('{"type":"ClusterIP","externalName":null}');
});

test("it is found by name when it has lost its labels", () => {
  const pair = inletsReport();
  delete pair.source.find("Service", "probe-gateway-home").metadata.labels;
  expect(verdict(pair)).toContain("warning probe-service-replaced probe:client>mirror");
});

test("an ordinary probe Service is fine under either generation's name", () => {
  expect(verdict(nodePortPair())).toEqual(["untested"]);
  expect(verdict(nodePortPair({ version: "stable-2.14.10" }))).toEqual(["untested"]);
});
