import { expect, test } from "vitest";
import { diagnose } from "../verdict/diagnose";
import { editLink, snapshotOfPair } from "@/e2e/scenarios/edits";
import { inletsPair, inletsProPair, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

function withTargets(pair, ...names) {
  const snapshot = snapshotOfPair(pair);
  const [source, target] = snapshot.clusters;
  return { ...snapshot, clusters: [source, ...names.map((name) => ({ ...target, name }))] };
}

const targetIn = (snapshot) => diagnose(snapshot).links[0].target;

test.each([nodePortPair, loadBalancerPair, inletsPair, inletsProPair])(
  "a cluster of another name is matched by address: %o",
  (build) => {
    expect(targetIn(withTargets(build(), "prod"))).toMatchObject({
      cluster: "prod",
      note: "Matched by the gateway's address.",
    });
  },
);

test("two clusters that fit are a doubt, which --target settles", () => {
  const snapshot = withTargets(nodePortPair(), "a", "b");
  expect(targetIn(snapshot)).toMatchObject({
    cluster: null,
    note: expect.stringContaining("`a` and `b` match this Link equally well"),
  });
  expect(targetIn({ ...snapshot, targets: { east: "b" } }).cluster).toBe("b");
});

test("the credentials' server outranks a name", () => {
  const snapshot = withTargets(nodePortPair(), "east", "other");
  snapshot.clusters[2].server = "https://192.168.111.6:6443";
  expect(targetIn(snapshot).cluster).toBe("other");
});

test("the only other cluster is not taken for the target without evidence", () => {
  const pair = editLink(nodePortPair(), { gatewayAddress: "198.51.100.1" });
  expect(targetIn(withTargets(pair, "prod")).cluster).toBeNull();
  pair.source.find("Service", "podinfo-east").metadata.annotations = {
    "mirror.linkerd.io/remote-resource-version": "48211",
  };
  pair.target.find("Service", "podinfo").metadata.resourceVersion = "48211";
  expect(targetIn(withTargets(pair, "prod")).cluster).toBe("prod");
});

test("the recorded resource version outranks a name", () => {
  const pair = nodePortPair();
  const namesake = snapshotOfPair(pair).clusters[1];
  pair.source.find("Service", "podinfo-east").metadata.annotations = {
    "mirror.linkerd.io/remote-resource-version": "7",
  };
  pair.target.find("Service", "podinfo").metadata.resourceVersion = "7";
  const snapshot = withTargets(pair, "prod-east");
  expect(targetIn({ ...snapshot, clusters: [...snapshot.clusters, namesake] }).cluster).toBe("prod-east");
});
