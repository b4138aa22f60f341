import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import {
  editDeployment,
  fixOf,
  readWhole,
  reportOf,
  SAMPLE_TIME,
  scale,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { serviceProfile, splitPair, trafficSplit } from "@/e2e/scenarios/modes";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const FINDING = "warning failover-stuck traffic:client>mirror";

function failingOver(pair, primaryWeight = 1) {
  const weights = { podinfo: primaryWeight, "podinfo-east": 0 };
  const split = trafficSplit("podinfo", weights);
  split.metadata.labels = { "failover.linkerd.io/controlled-by": "linkerd-failover" };
  const operator = deployment("linkerd-failover", "linkerd-failover", {
    name: "failover",
    image: "cr.l5d.io/linkerd/failover:0.1.3",
  });
  pair.source.add(operator, serviceProfile("podinfo", weights));
  return splitPair(split, pair);
}

test("a flat mirror never gets a weight, which is a risk while the local pods are up", () => {
  expect(verdict(failingOver(flatPair()))).toEqual(["untested", FINDING]);
});

test("once they are down, the fix takes the split from the operator and sends the calls over", () => {
  const pair = failingOver(flatPair(), 0);
  scale(pair.source, "podinfo", 0);
  expect(verdict(pair)).toEqual(["degraded", FINDING]);
  expect(fixOf(reportOf(pair), "failover-stuck")).toMatch(/controlled-by":null.*\n.*backends\/1\/weight","value":1/);
});

test("a mirror behind a gateway is fine while the operator runs", () => {
  const pair = failingOver(loadBalancerPair());
  expect(verdict(pair)).toEqual(["untested"]);
  scale(pair.source, "linkerd-failover", 0);
  expect(verdict(pair)).toEqual(["untested", FINDING]);
  expect(fixOf(reportOf(pair), "failover-stuck")).toContain('"replicas":1');
});

test("an operator that a dump does not show may run in a namespace that was left out", () => {
  const pair = failingOver(loadBalancerPair());
  pair.source.remove("Deployment", "linkerd-failover").remove("Pod", "linkerd-failover");
  expect(verdict(pair)).toEqual(["untested"]);
  expect(verdictOf(checkedReport(readWhole(pair)))).toEqual(["untested", FINDING]);
});

test("neither the operator nor the adaptor is called missing because stale data lacks it", () => {
  const [noAdaptor, noOperator] = [failingOver(loadBalancerPair()), failingOver(loadBalancerPair())];
  noOperator.source.remove("Deployment", "linkerd-failover").remove("Pod", "linkerd-failover");
  for (const snapshot of [noAdaptor, noOperator].map(readWhole)) {
    expect(verdictOf(checkedReport(snapshot))).toEqual(["untested", FINDING]);
    const [west, east] = snapshot.clusters;
    const reads = { ...west.reads, Pod: { state: "stale", since: SAMPLE_TIME } };
    expect(verdictOf(checkedReport({ ...snapshot, clusters: [{ ...west, reads }, east] }))).toEqual(["unknown"]);
  }
});

test("with no adaptor new weights would not reach the proxies, so the fix in an outage patches the ServiceProfile too", () => {
  const pair = failingOver(loadBalancerPair(), 0);
  scale(pair.source, "podinfo", 0);
  const report = checkedReport(readWhole(pair));
  expect(report.findings).toMatchObject([{ summary: expect.stringContaining("`linkerd-smi` adaptor is not running") }]);
  expect(fixOf(report, "failover-stuck")).toContain('/spec/dstOverrides/1/weight","value":1');
  pair.source.add(deployment("linkerd-smi", "smi-adaptor", { name: "smi-adaptor", image: "adaptor" })).settle();
  expect(checkedReport(readWhole(pair)).findings).toEqual([]);
});

test("an operator that selects another label does not watch the split", () => {
  const selecting = (release) => {
    const pair = failingOver(loadBalancerPair());
    editDeployment(pair.source, "linkerd-failover", (_, container) => {
      container.args = [`--selector=failover.linkerd.io/controlled-by=${release}`];
    });
    return fixOf(reportOf(pair), "failover-stuck");
  };
  expect(selecting("linkerd-failover")).toBe("");
  expect(selecting("failover")).toContain('controlled-by":"failover"');
});
