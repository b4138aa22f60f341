import { expect, test } from "vitest";
import { verdict } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

test("a mirror that fails while its endpoint answers hits the callers that use kube-proxy", () => {
  const pair = nodePortPair();
  const finding = "warning mirror-unroutable traffic:mirror>endpoints";
  expect(verdict(pair, { 9898: "refused" })).toEqual(["working", finding]);
  pair.source.remove("Pod", "frontend");
  expect(verdict(pair, { 9898: "refused" })).toEqual(["degraded", finding]);
});

test("from a place that cannot reach any ClusterIP, it means nothing", () => {
  expect(verdict(nodePortPair(), { 9898: "timed-out", 443: "timed-out" })).toEqual(["working"]);
});

test("behind a dead endpoint it is no second finding", () => {
  expect(verdict(nodePortPair(), { 9898: "refused", 31500: "refused" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>nodeport",
  ]);
});
