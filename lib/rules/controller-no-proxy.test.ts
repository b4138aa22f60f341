import { expect, test } from "vitest";
import { annotatePods, reportOf, verdict } from "@/e2e/scenarios/edits";
import { flatPair, inletsReport, loadBalancerPair } from "@/e2e/scenarios/pairs";

const FINDING = "warning controller-no-proxy probe:client>mirror";

function unmeshed(pair, controller = "controller-east") {
  annotatePods(pair.source, controller, { "linkerd.io/inject": "disabled" });
  return pair;
}

test("an unmeshed controller is a warning that leaves the status alone", () => {
  expect(verdict(unmeshed(loadBalancerPair()), {})).toEqual(["working", FINDING]);
});

test("its probe cannot pass a ClusterIP", () => {
  const pair = unmeshed(inletsReport({ externalName: false }), "linkerd-service-mirror-home");
  expect(verdict(pair)).toContain(FINDING);
  expect(reportOf(pair).links[0].lanes.probe.status).toBe("failing");
  expect(reportOf(pair).findings[0].edges.map(({ lane }) => lane)).toEqual(["traffic", "probe"]);
});

test("a Link with no gateway has nothing to probe", () => {
  expect(verdict(unmeshed(flatPair()))).toEqual(["untested"]);
});
