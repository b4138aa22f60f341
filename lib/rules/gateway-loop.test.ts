import { expect, test } from "vitest";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { httpRoute, serviceProfile, trafficSplit, twoWayPair } from "@/e2e/scenarios/modes";

function splitting(inWest, inEast) {
  const pair = twoWayPair();
  if (inWest) pair.source.add(serviceProfile("podinfo", inWest));
  if (inEast) pair.target.add(trafficSplit("podinfo", inEast));
  return pair;
}

test("splits that point at each other's mirrors are one finding on both", () => {
  const pair = splitting({ podinfo: 1, "podinfo-east": 1 }, { podinfo: 1, "podinfo-west": 1 });
  expect(verdict(pair)).toEqual(["degraded", "degraded", "warning gateway-loop traffic:gateway>service"]);
  expect(reportOf(pair).findings[0].explanation).toContain("About 25%");
  expect(fixOf(reportOf(pair), "gateway-loop")).toContain(
    '"value":"podinfo-west"},{"op":"add","path":"/spec/backends/1/weight","value":0}',
  );
});

test("with all the weight on the mirrors, every call fails", () => {
  expect(verdict(splitting({ "podinfo-east": 1 }, { podinfo: 0, "podinfo-west": 1 }))).toEqual([
    "failing",
    "failing",
    "error gateway-loop traffic:gateway>service",
  ]);
});

test("Links both ways, a split on one side, and a way back with no weight are fine", () => {
  for (const pair of [
    twoWayPair(),
    splitting({ podinfo: 1, "podinfo-east": 1 }),
    splitting({ "podinfo-east": 1 }, { podinfo: 1, "podinfo-west": 0 }),
  ])
    expect(verdict(pair)).toEqual(["untested", "untested"]);
});

test("HTTPRoutes that point at each other are advice, since a gateway does not follow them", () => {
  const pair = splitting(undefined, { podinfo: 1, "podinfo-west": 1 });
  pair.source.add(httpRoute("podinfo", { podinfo: 1, "podinfo-east": 1 }));
  expect(verdict(pair)).toEqual(["untested", "untested", "info gateway-loop traffic:gateway>service"]);
});
