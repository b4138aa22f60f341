import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

test("a Link with no port names the field and is filled in from the gateway", () => {
  const pair = nodePortPair();
  pair.source.remove("Endpoints");
  const report = reportOf(editLink(pair, { gatewayPort: undefined }));
  expect(verdictOf(report)).toEqual(["failing", "error link-incomplete traffic:mirror>endpoints"]);
  expect(report.findings[0].summary).toBe("Link `east` has no usable `gatewayPort`.");
  expect(fixOf(report, "link-incomplete")).toContain('{"spec":{"gatewayPort":"31500"}}');
});

test("while the old Endpoints stand, their port is traced and probed", () => {
  const pair = editLink(nodePortPair(), { gatewayPort: "http" });
  expect(verdict(pair, {})).toEqual(["working", "warning link-incomplete traffic:mirror>endpoints"]);
  expect(verdict(pair, { 31500: "refused" })[0]).toBe("failing");
});

test("a Link with no spec at all", () => {
  const pair = nodePortPair();
  delete pair.source.find("Link", "east").spec;
  expect(reportOf(pair).findings[0].evidence.map(({ field }) => field)).toContain("spec.gatewayAddress");
});

test("with the target unread, it says how to make the Link anew", () => {
  const { source } = editLink(nodePortPair(), { gatewayAddress: "" });
  expect(reportOf({ source }).findings[0].fixes[0].notes[0]).toContain("link-gen --cluster-name east");
});

test("a Link without a gateway is complete", () => {
  const pair = nodePortPair();
  pair.source.find("Service", "podinfo-east").metadata.labels["multicluster.linkerd.io/remote-discovery"] = "east";
  pair.target.find("Service", "podinfo").metadata.labels["mirror.linkerd.io/exported"] = "remote-discovery";
  editLink(pair, {
    gatewayAddress: undefined,
    gatewayPort: undefined,
    gatewayIdentity: undefined,
    probeSpec: undefined,
    remoteDiscoverySelector: { matchLabels: { "mirror.linkerd.io/exported": "remote-discovery" } },
  });
  expect(verdict(pair)).toEqual(["untested"]);
});

test("Endpoints that were written without an identity do not work", () => {
  expect(verdict(editLink(nodePortPair(), { gatewayIdentity: undefined }))).toEqual([
    "failing",
    "error link-incomplete traffic:mirror>endpoints",
  ]);
});

test("a probeSpec is filled in whole, since a controller does not probe without a period", () => {
  const report = reportOf(editLink(nodePortPair(), { probeSpec: undefined }));
  expect(fixOf(report, "link-incomplete")).toContain('{"probeSpec":{"port":"31501","path":"/ready","period":"3s"}}');
});
