import { expect, test } from "vitest";
import { GATEWAY_IDENTITY } from "@/e2e/scenarios/cluster";
import { editLink, fixOf, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const REAL = "linkerd-gateway.linkerd-multicluster.serviceaccount.identity.linkerd.east.internal";

function ownTrustDomain() {
  const pair = loadBalancerPair({}, { domain: "east.internal" });
  pair.target.find("Service", "linkerd-gateway").metadata.annotations["mirror.linkerd.io/gateway-identity"] =
    GATEWAY_IDENTITY;
  return editLink(pair, { gatewayIdentity: GATEWAY_IDENTITY });
}

test("the pod's identity decides, although the Service's annotation agrees with the Link", () => {
  const report = reportOf(ownTrustDomain(), { 4143: "reset" });
  expect(verdictOf(report)).toEqual(["failing", "error link-identity-wrong traffic:loadbalancer>gateway"]);
  expect(fixOf(report, "link-identity-wrong")).toContain(REAL);
});

test("a firewall in front of it is a second finding, in path order", () => {
  expect(verdict(ownTrustDomain(), { 4143: "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>loadbalancer",
    "error link-identity-wrong traffic:loadbalancer>gateway",
  ]);
});

test("another trust domain that the Link records is fine", () => {
  expect(verdict(editLink(ownTrustDomain(), { gatewayIdentity: REAL }))).toEqual(["untested"]);
});
