import { expect, onTestFinished, test, vi } from "vitest";
import { RULES } from "../rules";
import { diagnose } from "./diagnose";
import { probedSnapshot, readWhole, reportOf, SAMPLE_TIME, snapshotOfPair, verdictOf } from "@/e2e/scenarios/edits";
import { inletsReport, nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

test("the inlets report has its faults stacked in path order, and shows no secret", () => {
  const report = reportOf(inletsReport());
  expect(verdictOf(report)).toEqual([
    "failing",
    "warning address-is-cluster-ip traffic:endpoints>tunnel-service",
    "error tunnel-client-intercepted traffic:tunnel-client>gateway",
    "warning probe-service-replaced probe:client>mirror",
    "warning tunnel-port-as-http probe:tunnel-service>tunnel-server",
  ]);
  expect(report.mirrors[0].findings).toEqual(report.findings.map(({ id }) => id));
  expect(JSON.stringify([report, snapshotOfPair(inletsReport())])).not.toMatch(/sample-(tunnel|link)-token/);
});

test("a rule that throws is not evaluated, and the others still run", () => {
  const broken = { scope: "link", code: "broken", reads: { source: [] }, check: () => JSON.parse("{") };
  const report = diagnose(readWhole(nodePortReport()), { rules: [broken, ...RULES] });
  expect(report.notEvaluated).toMatchObject([{ codes: ["broken"] }]);
  expect(report.mirrors[0].status).toBe("failing");
});

test("in tests, one of the product's own rules that throws does not pass for a healthy setup", () => {
  const check = vi.spyOn(
    RULES.find(({ code }) => code === "link-port-wrong"),
    "check",
  );
  onTestFinished(() => check.mockRestore());
  check.mockImplementation(() => JSON.parse("{"));
  expect(() => reportOf(nodePortPair())).toThrow("The rule link-port-wrong threw.");
});

test("stale data is never working", () => {
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[1].reads.Pod = { state: "stale", message: "Gone.", since: SAMPLE_TIME };
  const report = diagnose(snapshot);
  expect(verdictOf(report)).toEqual(["unknown"]);
  expect(report.headline).toMatchObject({
    status: "unknown",
    text: expect.stringContaining("Cannot connect to east"),
  });
});

test("Services that were not read are not said to be absent", () => {
  const { source } = nodePortPair();
  expect(reportOf({ source: source.remove("Service") }).headline.title).toBe("No Services in the dump of `west`");
});

test("a target is readable without its Links", () => {
  const snapshot = probedSnapshot(nodePortPair());
  snapshot.clusters[1].reads.Link = { state: "forbidden" };
  const { clusters, mirrors, notEvaluated } = diagnose(snapshot);
  expect(clusters[1]).toMatchObject({ state: "ready", notice: null });
  expect(mirrors[0]).toMatchObject({ status: "untested", confirmedTo: "gateway" });
  expect(notEvaluated.find(({ kind }) => kind === "Link").codes).toEqual(["gateway-loop"]);
});

test("a dump with mirrors and no Link says so first", () => {
  const pair = nodePortPair();
  pair.source.remove("Link");
  expect(reportOf(pair).headline).toEqual({
    status: "unknown",
    title: "No Links in the dump of `west`",
    cause: "The path of 1 mirror is unknown.",
    text: "No Links in the dump of west. The path of 1 mirror is unknown.",
  });
});
