import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { editService, fixOf, probedSnapshot, reportOf, SAMPLE_TIME, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

function onChartPort(version, name) {
  const pair = nodePortPair({ version });
  editService(pair.source, name, { ports: [{ name: "mc-probe", port: 4191 }] });
  return pair;
}

test("a current controller cannot probe on a port that its Service lacks", () => {
  const report = reportOf(onChartPort(undefined, "probe-east"));
  expect(verdictOf(report)).toEqual(["degraded", "warning probe-service-port probe:client>mirror"]);
  expect(fixOf(report, "probe-service-port")).toMatch(
    /"port":31501.*\n.* rollout restart deployment\/controller-east$/,
  );
});

test("a controller whose probe still passes has not noticed yet", () => {
  const beliefs = [{ link: "west/linkerd-multicluster/east", alive: true, latencyMs: 1, at: SAMPLE_TIME }];
  const report = checkedReport({ ...probedSnapshot(onChartPort(undefined, "probe-east")), beliefs });
  expect(verdictOf(report)).toEqual(["working", "warning probe-service-port probe:client>mirror"]);
});

test("an older meshed controller gets advice only", () => {
  expect(verdict(onChartPort("edge-25.6.4", "probe-gateway-east"))).toEqual([
    "untested",
    "info probe-service-port probe:client>mirror",
  ]);
});

test("an unknown version leaves the status alone", () => {
  expect(verdict(onChartPort("dev-abc123", "probe-gateway-east"))).toEqual([
    "untested",
    "warning probe-service-port probe:client>mirror",
  ]);
});

test("equal ports that are not the default are fine", () => {
  expect(verdict(nodePortPair())).toEqual(["untested"]);
});
