import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";

test("a wrong domain fails every call, although the handshake passes", () => {
  const report = reportOf(editLink(nodePortPair(), { targetClusterDomain: "east.internal" }), {});
  expect(verdictOf(report)).toEqual(["failing", "error link-domain-wrong traffic:gateway>service"]);
  expect(fixOf(report, "link-domain-wrong")).toContain('{"targetClusterDomain":"cluster.local"}');
});

test("clusters with different domains, rightly recorded, are fine", () => {
  expect(verdict(nodePortPair({ domain: "west.internal" }))).toEqual(["untested"]);
});
