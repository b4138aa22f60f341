import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { editLink, probedSnapshot, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";

const EDGE = "network-blocked traffic:endpoints>nodeport";

test.each(["refused", "timed-out", "unreachable", "reset"])(
  "a green probe port over a data port that is %s is failing",
  (outcome) => {
    const report = reportOf(nodePortPair(), { 31500: outcome });
    expect(verdictOf(report)).toEqual(["failing", `error ${EDGE}`]);
    expect(report.links[0].lanes.probe.status).toBe("working");
    expect(report.findings[0]).toMatchObject({ basis: "measured", measuredFrom: "a pod" });
  },
);

test("both ports closed are one finding", () => {
  expect(verdict(nodePortPair(), { 31500: "refused", 31501: "refused" })).toEqual(["failing", `error ${EDGE}`]);
});

test("one dead address of two is degraded, and is named and drawn", () => {
  const report = reportOf(editLink(nodePortPair(), { gatewayAddress: "192.168.111.6,192.168.111.10" }), {
    "192.168.111.10:31500": "timed-out",
  });
  expect(verdictOf(report)).toEqual(["degraded", `warning ${EDGE}`]);
  expect(report.findings[0].summary).toContain("192.168.111.10:31500");
  expect(report.mirrors[0].hops.find(({ kind }) => kind === "nodeport").title).toBe("east-node-2");
});

test.each([
  ["from outside", { origin: { inside: false, label: "a laptop" } }],
  ["that is old", { at: "2026-09-01T11:58:00.000Z" }],
])("a result %s neither blames nor clears, but is shown", (_, result) => {
  for (const outcome of ["refused", "passed"]) {
    const report = checkedReport(probedSnapshot(nodePortPair(), { 31500: outcome }, result));
    expect(verdictOf(report)).toEqual(["untested"]);
    expect(report.links[0].probes.find(({ hop }) => hop === "nodeport")).toMatchObject({ outcome, counts: false });
  }
});

test("a node that is not ready is a warning until a probe says more", () => {
  const pair = nodePortPair();
  pair.target.find("Node", "east-node-1").status.conditions[0].status = "Unknown";
  expect(verdict(pair)).toEqual(["untested", `warning ${EDGE}`]);
  expect(verdict(pair, { 31500: "timed-out" })).toEqual(["failing", `error ${EDGE}`]);
  expect(verdict(pair, {})).toEqual(["working"]);
});
