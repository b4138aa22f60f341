import { expect, test } from "vitest";
import { diagnose } from "./diagnose";
import { probedSnapshot, readWhole, SAMPLE_TIME, verdictOf } from "@/e2e/scenarios/edits";
import { destination } from "@/e2e/scenarios/modes";
import { flatPair, inletsPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const STALE = { state: "stale", message: "Gone.", since: SAMPLE_TIME };

function withStale(snapshot, index) {
  const { reads } = snapshot.clusters[index];
  const stale = Object.fromEntries(Object.keys(reads).map((kind) => [kind, STALE]));
  return { ...snapshot, clusters: snapshot.clusters.with(index, { ...snapshot.clusters[index], reads: stale }) };
}

test.each([0, 1])("a mirror that probes confirm is unknown while cluster %i is stale", (index) => {
  const snapshot = probedSnapshot(loadBalancerPair(), {});
  expect(verdictOf(diagnose(snapshot))).toEqual(["working"]);
  expect(verdictOf(diagnose(withStale(snapshot, index)))).toEqual(["unknown"]);
});

test("a mirror is not called left over because stale data lacks its export", () => {
  const pair = loadBalancerPair();
  pair.target.remove("Service", "podinfo");
  expect(verdictOf(diagnose(readWhole(pair)))).toContain("error mirror-orphaned traffic:gateway>service");
  expect(verdictOf(diagnose(withStale(readWhole(pair), 1)))).toEqual(["unknown"]);
});

test("an export is not called unmirrored because stale data lacks its mirror", () => {
  const pair = loadBalancerPair();
  pair.source.remove("Service", "podinfo-east");
  expect(diagnose(readWhole(pair)).unmirrored).toHaveLength(1);
  const { unmirrored, findings } = diagnose(withStale(readWhole(pair), 0));
  expect([unmirrored, findings]).toEqual([[], []]);
});

test("a namespace is not called missing because stale data lacks it", () => {
  const pair = loadBalancerPair();
  pair.target.withApp("billing", "invoices", [{ port: 80 }], true).settle();
  expect(diagnose(readWhole(pair)).findings).toMatchObject([{ code: "mirror-no-namespace" }]);
  const { unmirrored, findings, notEvaluated } = diagnose(withStale(readWhole(pair), 0));
  expect([unmirrored, findings]).toEqual([[], []]);
  const gap = notEvaluated.find(({ kind }) => kind === "Namespace");
  expect(gap).toMatchObject({ reason: "namespaces are stale", codes: expect.arrayContaining(["mirror-no-namespace"]) });
});

const PULL_SECRET = { apiVersion: "v1", kind: "Secret", metadata: { name: "pull", namespace: "linkerd" }, data: {} };

test.each([
  [
    "credentials-missing",
    loadBalancerPair,
    ({ source }) => (source.find("Secret", "cluster-credentials-east").metadata.name = "other"),
  ],
  ["discovery-secret-invalid", flatPair, ({ source }) => source.add(PULL_SECRET)],
  [
    "controller-failing",
    loadBalancerPair,
    ({ source }) => (source.find("Lease", "service-mirror-write-east").metadata.name = "other"),
  ],
  [
    "destination-failing",
    loadBalancerPair,
    ({ source }) => source.add(destination()).settle().remove("Pod", "linkerd-destination"),
  ],
])("%s is not found from what stale data lacks", (code, makePair, takeAway) => {
  const pair = makePair();
  takeAway(pair);
  expect(diagnose(readWhole(pair)).findings).toMatchObject([{ code }]);
  const report = diagnose(withStale(readWhole(pair), 0));
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(report.notEvaluated.filter(({ state }) => state === "forbidden")).toEqual([]);
});

test("a tunnel is not called down because stale data lacks its client's pod", () => {
  const pair = inletsPair();
  pair.target.remove("Pod", "linkerd-tunnel-client");
  expect(verdictOf(diagnose(readWhole(pair)))[0]).toBe("failing");
  expect(verdictOf(diagnose(withStale(readWhole(pair), 1)))).toEqual(["unknown"]);
});

test("the notice of one stale kind gives the cause, and a command that tests the connection", () => {
  const snapshot = readWhole(loadBalancerPair());
  snapshot.clusters[1].reads.Pod = STALE;
  expect(diagnose(snapshot).clusters[1].notice).toMatchObject({
    cause: "Gone.",
    command: "kubectl --context east get --raw /version",
  });
});
