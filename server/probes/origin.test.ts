import { expect, test } from "vitest";
import { snapshotOfPair } from "@/e2e/scenarios/edits";
import { inletsProPair } from "@/e2e/scenarios/pairs";
import { originIn } from "./origin";

const [hcloud, home] = snapshotOfPair(inletsProPair()).clusters;

function asPod(cluster, app) {
  const pod = cluster.objects.find(({ kind, metadata }) => kind === "Pod" && metadata.labels.app === app);
  return { hostname: pod.metadata.name, addresses: [pod.status.podIP] };
}

test("a node or an unmeshed pod of the cluster is inside", () => {
  expect(originIn(hcloud, { hostname: "hcloud-node-1", addresses: ["10.0.0.101"] }, false).inside).toBe(true);
  expect(originIn(home, asPod(home, "gateway-tunnel"), false).inside).toBe(true);
});

test("a laptop that happens to have a node's address is outside, unless declared", () => {
  const laptop = { hostname: "laptop", addresses: ["10.0.0.101"] };
  expect([false, true].map((isDeclared) => originIn(hcloud, laptop, isDeclared).inside)).toEqual([false, true]);
});

test("a meshed pod never counts", () => {
  expect(originIn(hcloud, asPod(hcloud, "frontend"), true).inside).toBe(false);
});
