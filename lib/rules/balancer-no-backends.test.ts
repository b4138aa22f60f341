import { expect, test } from "vitest";
import { fixOf, probedSnapshot, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { parseSnapshot } from "../ingest/parse-snapshot";
import { checkedReport } from "@/e2e/scenarios/evidence";

const FAILS = ["failing", "error balancer-no-backends traffic:loadbalancer>gateway"];

function excluding(count, pair = loadBalancerPair()) {
  for (const node of pair.target.objects.filter(({ kind }) => kind === "Node").slice(0, count))
    node.metadata.labels = { "node.kubernetes.io/exclude-from-external-load-balancers": "" };
  return pair;
}

test("a balancer that closes connections while its NodePort answers", () => {
  const outcomes = { 4143: "reset", 4191: "reset", "east 31500": "passed", "east 31501": "passed" };
  expect(verdict(loadBalancerPair(), outcomes)).toEqual(FAILS);
  expect(reportOf(loadBalancerPair(), outcomes).findings[0].fixes[1].steps.at(-1).command).toContain(
    '"gatewayPort":"31500"',
  );
});

test("silence may be a firewall, and a NodePort that fails too is not the balancer's fault", () => {
  const codes = (outcomes) => reportOf(loadBalancerPair(), outcomes).findings.map(({ code }) => code);
  expect(codes({ 4143: "timed-out", "east 31500": "passed" })).toEqual(["network-blocked"]);
  expect(codes({ 4143: "reset", "east 31500": "reset" })).toEqual(["network-blocked"]);
});

test("every node being excluded is a warning until a probe tells", () => {
  expect(verdict(excluding(2))).toEqual(["untested", "warning balancer-no-backends traffic:loadbalancer>gateway"]);
  expect(fixOf(reportOf(excluding(2)), "balancer-no-backends")).toContain('exclude-from-external-load-balancers":null');
  expect(verdict(excluding(2), { 4143: "timed-out" })).toEqual(FAILS);
  expect(verdict(excluding(2), {})).toEqual(["working"]);
});

test("an excluded control-plane node, and a NodePort gateway, are fine", () => {
  expect([verdict(excluding(1)), verdict(excluding(2, nodePortPair()))]).toEqual([["untested"], ["untested"]]);
});

test("a 503 at the balancer is told by its status, which older snapshots have only in words", () => {
  const codesWith = (answer, read = (snapshot) => snapshot) => {
    const snapshot = probedSnapshot(loadBalancerPair(), { 4191: "bad-status", "east 31501": "passed" });
    const probes = snapshot.probes.map((probe) => (probe.outcome === "bad-status" ? { ...probe, ...answer } : probe));
    return checkedReport(read({ ...snapshot, probes })).findings.map(({ code }) => code);
  };
  expect(codesWith({ httpStatus: 503 })).toEqual(["balancer-no-backends"]);
  expect(codesWith({ httpStatus: 404, detail: "status 404 from node 503" })).toEqual(["gateway-foreign"]);
  expect(codesWith({ detail: "status 503" }, (saved) => parseSnapshot(saved))).toEqual(["balancer-no-backends"]);
});
