import { expect, test } from "vitest";
import { reportOf, SAMPLE_TIME, scale, verdict } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

function exporting() {
  const pair = loadBalancerPair();
  pair.target.withApp("test", "billing", [{ port: 80 }], true).settle();
  return pair;
}

const reasonOf = (pair) =>
  reportOf(pair)
    .unmirrored.map(({ reason }) => reason)
    .join();

test("an export that nothing explains is a warning, and an error when nothing at all is mirrored", () => {
  const pair = exporting();
  expect(verdict(pair)).toEqual(["untested", "warning mirror-missing traffic:client>mirror"]);
  pair.source.remove("Service", "podinfo-east");
  expect(verdict(pair)).toEqual(Array(2).fill("error mirror-missing traffic:client>mirror"));
});

test("a Service that has the name, and a headless export with no pod, are named as the reason", () => {
  const taken = exporting();
  taken.source.add(service("test", "billing-east", { ports: [{ port: 80 }] }));
  expect(reasonOf(taken)).toContain("Another Service already has the name `billing-east`");
  const headless = exporting();
  headless.target.find("Service", "billing").spec.clusterIP = "None";
  scale(headless.target, "billing", 0);
  expect(reasonOf(headless)).toContain("headless and has no ready pod");
});

test("a controller that is down is the one cause", () => {
  const pair = exporting();
  scale(pair.source, "controller-east", 0);
  expect(verdict(pair)).toEqual(["untested", "warning controller-failing api:client>service"]);
  expect(reasonOf(pair)).toBe("The controller of Link `east` has no ready pod.");
});

test("an export that is less than a minute old is listed, and raises nothing", () => {
  const pair = exporting();
  pair.target.find("Service", "billing").metadata.creationTimestamp = SAMPLE_TIME;
  expect([verdict(pair), reportOf(pair).unmirrored.length]).toEqual([["untested"], 1]);
});
