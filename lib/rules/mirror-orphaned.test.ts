import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { fixOf, readWhole, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { federatedPair, headlessPair } from "@/e2e/scenarios/modes";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

test("a mirror whose export is gone fails, and the fix deletes it", () => {
  const pair = loadBalancerPair();
  pair.target.remove("Service", "podinfo");
  expect(verdict(pair)).toEqual(["failing", "error mirror-orphaned traffic:gateway>service"]);
  expect(fixOf(reportOf(pair), "mirror-orphaned")).toBe("kubectl --context west -n test delete service/podinfo-east");
});

test("per-pod mirrors go with their parent, in one finding", () => {
  const pair = headlessPair();
  pair.target.remove("Service", "store");
  const report = reportOf(pair);
  expect(report.findings).toMatchObject([
    { summary: "Mirror `test/store-east` is left over. `east` has no Service `store`." },
  ]);
  expect(fixOf(report, "mirror-orphaned").match(/store\S*/g)).toEqual(["store-0-east", "store-1-east", "store-east"]);
});

test("one that is no longer exported may still work", () => {
  const pair = loadBalancerPair();
  pair.target.find("Service", "podinfo").metadata.labels = {};
  expect(verdict(pair)).toEqual(["untested", "warning mirror-orphaned traffic:gateway>service"]);
});

test("so may one whose Link is gone", () => {
  const pair = loadBalancerPair();
  pair.source.remove("Link");
  expect(verdictOf(checkedReport(readWhole(pair)))).toEqual([
    "unknown",
    "warning mirror-orphaned traffic:mirror>endpoints",
  ]);
});

test("an unread target, a dump of other namespaces, per-pod mirrors and federated Services raise nothing", () => {
  const pair = loadBalancerPair();
  expect(verdict({ source: pair.source })).toEqual(["unknown"]);
  pair.target.remove("Service", "podinfo").remove("Service", "kubernetes");
  expect(verdict(pair)).toEqual(["unknown"]);
  expect([reportOf(headlessPair()).findings, reportOf(federatedPair()).findings]).toEqual([[], []]);
});

test("a dump with no Link cannot prove that, and the mirror's reason says what it may be", () => {
  const pair = loadBalancerPair();
  pair.source.remove("Link");
  expect(verdict(pair)).toEqual(["unknown"]);
  expect(reportOf(pair).mirrors[0].reason).toContain("this mirror is left over");
});
