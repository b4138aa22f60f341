import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const FAILS = ["failing", "error link-domain-wrong traffic:gateway>service"];
const MAKE_ANEW = /delete service\/podinfo-east\n.* rollout restart deployment\/controller-east$/;

function mirroredUnder(targetClusterDomain) {
  const pair = nodePortPair();
  pair.source.remove("Endpoints");
  return editLink(pair, { targetClusterDomain });
}

test("a mirror that was made under a wrong domain fails, although the handshake passes", () => {
  const report = reportOf(mirroredUnder("east.internal"), {});
  expect(verdictOf(report)).toEqual(FAILS);
  expect(fixOf(report, "link-domain-wrong")).toContain('{"targetClusterDomain":"cluster.local"}');
  expect(fixOf(report, "link-domain-wrong")).toMatch(MAKE_ANEW);
});

test("it still fails when only the Link was corrected", () => {
  const report = reportOf(editLink(mirroredUnder("east.internal"), { targetClusterDomain: "cluster.local" }), {});
  expect(verdictOf(report)).toEqual(FAILS);
  expect(fixOf(report, "link-domain-wrong")).toMatch(MAKE_ANEW);
  expect(fixOf(report, "link-domain-wrong")).not.toContain("patch");
});

test("a mirror that is older than the wrong domain keeps working", () => {
  expect(verdict(editLink(nodePortPair(), { targetClusterDomain: "east.internal" }), {})).toEqual([
    "working",
    "warning link-domain-wrong traffic:gateway>service",
  ]);
});

test.each([
  ["podinfo.test.svc.east.internal", FAILS],
  ["podinfo.test.svc.cluster.local", ["unknown", "warning link-domain-wrong traffic:gateway>service"]],
  [undefined, ["unknown", "warning link-domain-wrong traffic:gateway>service"]],
])("with its Endpoints unread, a mirror is judged by the name on its Service: %s", (name, expected) => {
  const pair = mirroredUnder("east.internal");
  pair.source.remove("Endpoints");
  pair.source.find("Service", "podinfo-east").metadata.annotations = { "mirror.linkerd.io/remote-svc-fq-name": name };
  expect(verdict(pair)).toEqual(expected);
});

test("clusters with different domains, rightly recorded, are fine", () => {
  expect(verdict(nodePortPair({ domain: "west.internal" }))).toEqual(["untested"]);
});
