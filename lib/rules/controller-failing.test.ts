import { expect, test } from "vitest";
import { crash, SAMPLE_TIME, scale, verdict } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

test("a crashing controller freezes the mirrors without failing them", () => {
  const pair = nodePortPair();
  crash(pair.source, "controller-east");
  expect(verdict(pair)).toEqual(["untested", "warning controller-failing api:client>service"]);
});

test("one ready replica is enough", () => {
  const pair = nodePortPair();
  scale(pair.source, "controller-east", 2);
  crash(pair.source, "controller-east");
  expect(verdict(pair)).toEqual(["untested"]);
});

function withLease(holderIdentity, name = "service-mirror-write-east", pair = nodePortPair()) {
  const lease = pair.source.find("Lease", "service-mirror-write-east");
  Object.assign(lease, { metadata: { ...lease.metadata, name }, spec: { holderIdentity } });
  return pair;
}

test("a ready controller that does not hold its Lease, or has made none, does nothing", () => {
  for (const pair of [
    withLease(""),
    withLease("controller-east-gone"),
    withLease("other", "local-service-mirror-write"),
  ])
    expect(verdict(pair)).toEqual(["untested", "warning controller-failing api:client>service"]);
});

test("a standby replica, a pod that has just started, and a release with no Lease are fine", () => {
  const standby = nodePortPair();
  scale(standby.source, "controller-east", 2);
  const starting = withLease("");
  starting.source.find("Pod", "controller-east").metadata.creationTimestamp = SAMPLE_TIME;
  for (const pair of [standby, starting, withLease("", "other", nodePortPair({ version: "stable-2.13.7" }))])
    expect(verdict(pair)).toEqual(["untested"]);
});
