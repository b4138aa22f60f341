import { expect, test } from "vitest";
import { narrowed } from "../verdict/narrow";
import { reportOf, scale, verdict } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { flatPair } from "@/e2e/scenarios/pairs";
import { UNRELATED_ROOT } from "@/e2e/scenarios/roots";

test("a federated Service is traced to its members' pods", () => {
  const [{ status, mode, hops }] = reportOf(federatedPair()).mirrors;
  expect([status, mode]).toEqual(["untested", "federated"]);
  expect(hops.slice(2)).toMatchObject([
    { kind: "service", cluster: "east", note: "members in east and west" },
    { kind: "pods", note: "1 of 1 ready" },
  ]);
});

test("a report that is narrowed to it keeps its members' Links, and what was not read of their clusters", () => {
  const { links, clusters, notEvaluated } = narrowed(reportOf(federatedPair()), () => true);
  expect([links, clusters].map((all) => all.map(({ name }) => name))).toEqual([["east"], ["west", "east"]]);
  expect(notEvaluated).toContainEqual(expect.objectContaining({ cluster: "east", kind: "Server" }));
});

test("one member that fails degrades it, and all of them fail it", () => {
  const pair = federatedPair();
  scale(pair.target, "podinfo", 0);
  expect(verdict(pair)).toEqual(["degraded", "warning remote-pods-unready traffic:service>pods"]);
  scale(pair.source, "podinfo", 0);
  expect(verdict(pair)).toEqual(["failing", ...Array(2).fill("error remote-pods-unready traffic:service>pods")]);
});

test("a fault of a Link reaches the federated Service through its member", () => {
  expect(verdict(federatedPair("podinfo@east", flatPair({ roots: UNRELATED_ROOT })))).toEqual([
    "degraded",
    "warning roots-not-shared traffic:service>pods",
  ]);
});

test("a member with no Link, or whose cluster was not read, leaves it unknown", () => {
  expect(verdict(federatedPair("podinfo@east,podinfo@north"))).toEqual(["unknown"]);
  expect(verdict({ source: federatedPair().source })).toEqual(["unknown"]);
});
