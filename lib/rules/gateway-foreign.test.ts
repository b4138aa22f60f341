import { expect, test } from "vitest";
import { editDeployment, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

test.each(["not-tls", "tls-rejected", "other-identity", "other-root", "not-gateway-port"])(
  "a green probe port over a data port that gives %s is failing",
  (outcome) => {
    expect(verdict(loadBalancerPair(), { 4143: outcome })).toEqual([
      "failing",
      "error gateway-foreign traffic:endpoints>loadbalancer",
    ]);
  },
);

test("an HTTP error on the probe port alone is degraded", () => {
  expect(verdict(loadBalancerPair(), { 4191: "bad-status" })).toEqual([
    "degraded",
    "warning gateway-foreign probe:endpoints>loadbalancer",
  ]);
});

test("a probe that proved nothing changes nothing", () => {
  expect(verdict(loadBalancerPair(), { 4143: "inconclusive" })).toEqual(["untested"]);
});

test("a meshed pod that is not in gateway mode is suspected, whatever a handshake says", () => {
  const pair = loadBalancerPair();
  editDeployment(
    pair.target,
    "linkerd-gateway",
    ({ template }) => delete template.metadata.annotations["config.linkerd.io/enable-gateway"],
  );
  expect(verdict(pair, {})).toEqual(["untested", "warning gateway-foreign traffic:loadbalancer>gateway"]);
});
