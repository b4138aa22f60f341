import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { fixOf, readWhole, verdictOf } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { authorizationPolicy, policyObject, server, serviceAccountRef } from "@/e2e/scenarios/policies";

const DENIED = ["failing", "error gateway-policy-denies traffic:loadbalancer>gateway"];
const admitting = (...required) => authorizationPolicy(MULTICLUSTER, "linkerd-gateway", ...required);

function guarded(...objects) {
  const pair = loadBalancerPair();
  pair.target.add(server(MULTICLUSTER, "linkerd-gateway", 4143), ...objects);
  return pair;
}

test("a Server with no authorization denies the callers, and the fix names just them", () => {
  const report = checkedReport(readWhole(guarded()));
  expect(verdictOf(report)).toEqual(DENIED);
  expect(fixOf(report, "gateway-policy-denies")).toContain(
    "identities:\n    - frontend.test.serviceaccount.identity.linkerd.cluster.local\nEOF",
  );
});

test("one caller of two degrades the mirror, and each named caller gets its own verdict", () => {
  const pair = guarded(admitting(serviceAccountRef("test/reports")));
  pair.source.withApp("test", "reports", []).settle();
  const judged = (name) => verdictOf(checkedReport(readWhole(pair), { caller: name && { namespace: "test", name } }));
  expect(judged(undefined)).toEqual(["degraded", "warning gateway-policy-denies traffic:loadbalancer>gateway"]);
  expect(judged("frontend")).toEqual(DENIED);
  expect(judged("reports")).toEqual(["untested"]);
});

test("with no caller in sight, it is a fault only if nobody at all is admitted", () => {
  const judged = (pair) =>
    verdictOf(checkedReport(readWhole({ ...pair, source: pair.source.remove("Pod", "frontend") })));
  expect(judged(guarded())).toEqual(DENIED);
  expect(judged(guarded(admitting(serviceAccountRef("other/one"))))).toEqual(["untested"]);
});

function admittingFrom(cidr, externalTrafficPolicy = "Cluster") {
  const networks = policyObject("NetworkAuthentication", MULTICLUSTER, "source", { networks: [{ cidr }] });
  const pair = guarded(networks, admitting({ kind: "NetworkAuthentication", name: "source" }));
  Object.assign(pair.target.find("Service", "linkerd-gateway").spec, { externalTrafficPolicy });
  return verdictOf(checkedReport(readWhole(pair)));
}

test("networks that cover no pod or node on the way are a warning", () => {
  expect(admittingFrom("192.0.2.0/24")).toEqual([
    "untested",
    "warning gateway-policy-denies traffic:loadbalancer>gateway",
  ]);
});

test("networks that cover a node are fine, and so are any where the gateway sees an address from NAT", () => {
  expect([admittingFrom("192.168.111.0/24"), admittingFrom("192.0.2.0/24", "Local")]).toEqual([
    ["untested"],
    ["untested"],
  ]);
});
