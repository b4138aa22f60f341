import { expect, test } from "vitest";
import { verdict } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";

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
