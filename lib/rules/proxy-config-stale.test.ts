import { expect, test } from "vitest";
import { fixOf, reportOf, scale, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

function withNetworks(pair, from, to) {
  const { data } = pair.source.find("ConfigMap", "linkerd-config");
  data.values = data.values.replace(from, to);
  return pair;
}

test("a caller that was not restarted after clusterNetworks was mended still fails", () => {
  const report = reportOf(withNetworks(nodePortReport(), "11.1.0.0/16", "11.0.0.0/8"));
  expect(verdictOf(report)).toEqual(["failing", "error proxy-config-stale traffic:client>mirror"]);
  expect(fixOf(report, "proxy-config-stale")).toBe(
    "kubectl --context west -n test rollout restart deployment/frontend",
  );
});

test("with one caller restarted and one not, the mirror is degraded", () => {
  const pair = withNetworks(nodePortReport(), "11.1.0.0/16", "11.0.0.0/8");
  scale(pair.source, "frontend", 2);
  expect(verdict(pair)).toEqual(["degraded", "warning proxy-config-stale traffic:client>mirror"]);
});

test("a difference that still covers the mirror is fine", () => {
  expect(verdict(withNetworks(nodePortPair(), "100.64.0.0/10", "11.0.0.0/8"))).toEqual(["untested"]);
});
