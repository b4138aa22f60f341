import { expect, test } from "vitest";
import { crash, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

test("addresses that the controller marked not ready fail the mirror, although the data port answers", () => {
  const pair = nodePortPair();
  const [subset] = pair.source.find("Endpoints", "podinfo-east").subsets;
  subset.notReadyAddresses = subset.addresses.splice(0);
  expect(verdict(pair, {})).toEqual(["failing", "error mirror-not-ready traffic:mirror>endpoints"]);
});

test("a probe that never passed leaves the mirror ready", () => {
  expect(verdict(nodePortPair(), { 31501: "timed-out" })).toEqual([
    "degraded",
    "warning network-blocked probe:endpoints>nodeport",
  ]);
});

function takenOutOfService(pair) {
  const [subset] = pair.source.find("Endpoints", "podinfo-east").subsets;
  subset.notReadyAddresses = subset.addresses.splice(0);
  return pair;
}

test("under a gateway that is down, it is no second cause", () => {
  const pair = nodePortPair();
  crash(pair.target, "linkerd-gateway");
  expect(verdict(takenOutOfService(pair))).toEqual(["failing", "error gateway-not-ready traffic:nodeport>gateway"]);
});

test("a fault of the probe lane alone becomes the error", () => {
  const report = reportOf(takenOutOfService(nodePortPair()), { 31501: "timed-out" });
  expect(verdictOf(report)).toEqual(["failing", "error network-blocked traffic:mirror>endpoints"]);
  // The data port does answer, so the traffic lane must not say otherwise.
  expect(report.findings[0].edges[0]).toMatchObject({ lane: "traffic", title: "Endpoints marked not ready" });
  expect(report.findings[0].edges[1]).toEqual({
    lane: "probe",
    from: "endpoints",
    to: "nodeport",
    id: "probe:endpoints>nodeport",
    into: "nodeport",
    title: "Port does not answer",
  });
});
