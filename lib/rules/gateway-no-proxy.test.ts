import { expect, test } from "vitest";
import { fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

test("a gateway pod that was not injected", () => {
  const pair = loadBalancerPair();
  delete pair.target.find("Pod", "linkerd-gateway").spec.initContainers;
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(["failing", "error gateway-no-proxy traffic:loadbalancer>gateway"]);
  expect(fixOf(report, "gateway-no-proxy")).toContain("rollout restart deployment/linkerd-gateway");
});

test("a proxy counts among the containers as among the init containers", () => {
  expect(verdict(loadBalancerPair())).toEqual(["untested"]);
  expect(verdict(loadBalancerPair({}, { version: "stable-2.14.10" }))).toEqual(["untested"]);
});
