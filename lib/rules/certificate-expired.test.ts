import { expect, test } from "vitest";
import { reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

test("an expired chain is blamed on the gateway", () => {
  expect(verdict(loadBalancerPair(), { 4143: "expired" })).toEqual([
    "failing",
    "error certificate-expired traffic:loadbalancer>gateway",
  ]);
});

test("a valid one is working, and the status names its proof", () => {
  const report = reportOf(loadBalancerPair(), {});
  expect(verdictOf(report)).toEqual(["working"]);
  expect(report.mirrors[0].reason).toBe(
    "A TLS handshake from a pod reached the gateway. That does not test policy or the backend.",
  );
});
