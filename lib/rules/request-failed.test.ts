import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { annotatePods, probedSnapshot, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsPair, nodePortPair, nodePortReport } from "@/e2e/scenarios/pairs";

function optedIn(pair, mirror = "podinfo-east") {
  pair.source.find("Service", mirror).metadata.annotations = { "mirrorpath/request": "/healthz" };
  return pair;
}

test("a request that fails behind a good handshake lies past the gateway", () => {
  expect(verdict(optedIn(nodePortPair()), { request: "bad-status" })).toEqual([
    "failing",
    "error request-failed traffic:gateway>service",
  ]);
});

test("with a known cause it is no second finding", () => {
  expect(verdict(optedIn(nodePortPair()), { request: "bad-status", 31500: "refused" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>nodeport",
  ]);
});

test("an answer that proves nothing leaves the handshake as the proof", () => {
  expect(reportOf(optedIn(nodePortPair()), { request: "inconclusive" }).mirrors[0].reason).toMatch(/^A TLS handshake/);
});

test("one that passes turns a predicted error into a warning that says so", () => {
  const pair = inletsPair();
  annotatePods(pair.target, "linkerd-tunnel-client", { "config.linkerd.io/skip-outbound-ports": "4191" });
  const report = reportOf(optedIn(pair, "podinfo-home"), {});
  expect(verdictOf(report)).toEqual(["working", "warning tunnel-client-intercepted traffic:tunnel-client>gateway"]);
  expect(report.findings[0].explanation).toMatch(/^A real request from a pod still passed/);
});

test("but not an error in the callers' own proxies, which the prober does not share", () => {
  expect(verdict(optedIn(nodePortReport()), {})).toEqual([
    "failing",
    "error networks-omit-services traffic:client>mirror",
  ]);
});

test("a request that passed long before a probe failed does not contradict it", () => {
  const snapshot = probedSnapshot(optedIn(nodePortPair()), { 31500: "timed-out" });
  snapshot.probes.find(({ target }) => target.type === "request").at = "2026-09-01T11:59:30.000Z";
  expect(verdictOf(checkedReport(snapshot))).toEqual(["failing", "error network-blocked traffic:endpoints>nodeport"]);
});
