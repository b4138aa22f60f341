import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { annotatePods, fixOf, probedSnapshot, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const SKIP = "config.linkerd.io/skip-outbound-ports";
const FAILS = ["failing", "error caller-no-proxy traffic:client>mirror"];

function callerWith(annotations, pair = loadBalancerPair()) {
  annotatePods(pair.source, "frontend", annotations);
  return pair;
}

const asked = (pair) => checkedReport(probedSnapshot(pair), { caller: { namespace: "test", name: "frontend" } });

test.each([loadBalancerPair, flatPair])("an unmeshed caller fails when it is named, and only then: %#", (build) => {
  const pair = callerWith({ "linkerd.io/inject": "disabled" }, build());
  expect(verdictOf(asked(pair))).toEqual(FAILS);
  expect(asked(pair).mirrors[0].hops[0]).toMatchObject({ title: "frontend", note: "1 unmeshed pod" });
  expect(fixOf(asked(pair), "caller-no-proxy")).toContain('{"linkerd.io/inject":"enabled"}');
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a pod that asked for a proxy and got none only needs a restart", () => {
  const pair = loadBalancerPair();
  pair.source.find("Pod", "frontend").spec.initContainers = [];
  expect(fixOf(asked(pair), "caller-no-proxy")).toBe(
    "kubectl --context west -n test rollout restart deployment/frontend",
  );
});

test("a pod on the host's network gets no patch, which would not help", () => {
  const pair = callerWith({ "linkerd.io/inject": "disabled" });
  pair.source.find("Pod", "frontend").spec.hostNetwork = true;
  expect(asked(pair).findings[0].fixes[0].steps).toMatchObject([{ change: null }]);
});

test.each([
  ["25,9000-9999", FAILS, "25,9000-9897,9899-9998"],
  ["9898,9999", FAILS, "1"],
  ["9898", ["degraded", "warning caller-no-proxy traffic:client>mirror"], "1"],
])("a caller that skips %s", (skipped, expected, left) => {
  const report = asked(callerWith({ [SKIP]: skipped }));
  expect(verdictOf(report)).toEqual(expected);
  expect(fixOf(report, "caller-no-proxy")).toContain(`"${SKIP}":"${left}"`);
});

test("a native sidecar that skips other ports is fine", () => {
  expect(verdictOf(asked(callerWith({ [SKIP]: "443,4143" })))).toEqual(["working"]);
});
