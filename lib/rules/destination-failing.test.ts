import { expect, test } from "vitest";
import { crash, editDeployment, fixOf, reportOf, SAMPLE_TIME, scale, verdict } from "@/e2e/scenarios/edits";
import { destination } from "@/e2e/scenarios/modes";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const NAME = "linkerd-destination";

function running(pair = loadBalancerPair()) {
  for (const cluster of [pair.source, pair.target]) cluster.add(destination()).settle();
  return pair;
}

function killedAt(finishedAt) {
  const pair = running();
  pair.source.find("Pod", NAME).status.containerStatuses = [
    { name: "destination", lastState: { terminated: { reason: "OOMKilled", finishedAt } } },
  ];
  return pair;
}

test("with no ready pod in the calling cluster, every mirror fails", () => {
  const pair = running(flatPair());
  scale(pair.source, NAME, 0);
  expect(verdict(pair)).toEqual(["failing", "error destination-failing traffic:client>mirror"]);
  expect(fixOf(reportOf(pair), "destination-failing")).toContain('{"spec":{"replicas":1}}');
});

test("the target's matters only behind a gateway", () => {
  const [gatewayed, flat] = [running(), running(flatPair())];
  for (const { target } of [gatewayed, flat]) crash(target, NAME);
  expect(verdict(gatewayed, {})).toEqual(["failing", "error destination-failing traffic:gateway>service"]);
  expect(verdict(flat)).toEqual(["untested"]);
});

test("a kill for want of memory is a warning for an hour", () => {
  expect(verdict(killedAt(SAMPLE_TIME))).toEqual(["untested", "warning destination-failing traffic:client>mirror"]);
  expect(reportOf(killedAt(SAMPLE_TIME)).findings[0].fixes[0].notes[0]).toContain("memory.limit");
  expect(verdict(killedAt("2026-08-01T00:00:00Z"))).toEqual(["untested"]);
});

test("a rollout, and a dump without the control plane's pods, are fine", () => {
  const pair = running();
  editDeployment(pair.source, NAME, (spec) => (spec.replicas = 2));
  crash(pair.source, NAME);
  expect(verdict(pair)).toEqual(["untested"]);
  expect(verdict({ ...pair, source: pair.source.remove("Pod", NAME).remove("Pod", NAME) })).toEqual(["untested"]);
});
