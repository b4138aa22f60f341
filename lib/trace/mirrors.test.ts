import { expect, test } from "vitest";
import { narrowed } from "../report/narrow";
import { reportOf, scale, verdict } from "../scenarios/edits";
import { service } from "../scenarios/manifest";
import { flatPair } from "../scenarios/pairs";
import { UNRELATED_ROOT } from "../scenarios/roots";

function federated(remote = "podinfo@east", pair = flatPair()) {
  const ports = [{ name: "http", port: 9898 }];
  const annotations = {
    "multicluster.linkerd.io/remote-discovery": remote,
    "multicluster.linkerd.io/local-discovery": "podinfo",
  };
  const labels = { "mirror.linkerd.io/mirrored-service": "true" };
  pair.source
    .remove("Service", "podinfo-east")
    .withApp("test", "podinfo", ports)
    .add(service("test", "podinfo-federated", { ports }, { labels, annotations }))
    .settle();
  return pair;
}

test("a federated Service is traced to its members' pods", () => {
  const [{ status, mode, hops }] = reportOf(federated()).mirrors;
  expect([status, mode]).toEqual(["untested", "federated"]);
  expect(hops.slice(2)).toMatchObject([
    { kind: "service", cluster: "east", note: "members in east and west" },
    { kind: "pods", note: "1 of 1 ready" },
  ]);
});

test("a report that is narrowed to it keeps its members' Links, and what was not read of their clusters", () => {
  const { links, clusters, notEvaluated } = narrowed(reportOf(federated()), () => true);
  expect([links, clusters].map((all) => all.map(({ name }) => name))).toEqual([["east"], ["west", "east"]]);
  expect(notEvaluated).toContainEqual(expect.objectContaining({ cluster: "east", kind: "Server" }));
});

test("one member that fails degrades it, and all of them fail it", () => {
  const pair = federated();
  scale(pair.target, "podinfo", 0);
  expect(verdict(pair)).toEqual(["degraded", "warning remote-pods-unready traffic:service>pods"]);
  scale(pair.source, "podinfo", 0);
  expect(verdict(pair)).toEqual(["failing", ...Array(2).fill("error remote-pods-unready traffic:service>pods")]);
});

test("a fault of a Link reaches the federated Service through its member", () => {
  expect(verdict(federated("podinfo@east", flatPair({ roots: UNRELATED_ROOT })))).toEqual([
    "degraded",
    "warning roots-not-shared traffic:service>pods",
  ]);
});

test("a member with no Link, or whose cluster was not read, leaves it unknown", () => {
  expect(verdict(federated("podinfo@east,podinfo@north"))).toEqual(["unknown"]);
  expect(verdict({ source: federated().source })).toEqual(["unknown"]);
});
