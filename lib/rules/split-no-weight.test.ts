import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { fixOf, readWhole, reportOf, scale, verdict } from "@/e2e/scenarios/edits";
import { httpRoute, serviceProfile, splitPair } from "@/e2e/scenarios/modes";

const NO_WEIGHT = { podinfo: 0, "podinfo-east": 0 };
const DEGRADES = ["degraded", "warning split-no-weight traffic:client>mirror"];

test("a route with no weight degrades the mirror among its backends, and the fix shares the calls", () => {
  const pair = splitPair(httpRoute("podinfo", NO_WEIGHT));
  expect(verdict(pair)).toEqual(DEGRADES);
  expect(reportOf(pair).findings[0].summary).toBe(
    "HTTPRoute `podinfo-split` gives no backend a weight, so calls to `podinfo` fail.",
  );
  expect(fixOf(reportOf(pair), "split-no-weight")).toMatch(/0\/weight","value":1.*1\/weight","value":1/);
});

test("a backend that cannot answer is given no weight", () => {
  const pair = splitPair(httpRoute("podinfo", NO_WEIGHT));
  scale(pair.source, "podinfo", 0);
  expect(fixOf(reportOf(pair), "split-no-weight").match(/\d\/weight/g)).toEqual(["1/weight"]);
});

test("on a mirror it fails the route's port, and the whole mirror if the route names no port", () => {
  const route = httpRoute("podinfo-east", NO_WEIGHT);
  const { portStatuses } = reportOf(splitPair(route)).mirrors[0];
  expect(portStatuses.map(({ status }) => status)).toEqual(["failing", "untested"]);
  delete route.spec.parentRefs[0].port;
  expect(verdict(splitPair(route))).toEqual(["failing", "error split-no-weight traffic:client>mirror"]);
});

test("one rule for one path takes the other rules with it, and the fix mends every such rule", () => {
  const route = httpRoute("podinfo-east", NO_WEIGHT);
  delete route.spec.parentRefs[0].port;
  const onPath = (value) => ({ ...route.spec.rules[0], matches: [{ path: { type: "PathPrefix", value } }] });
  route.spec.rules = [onPath("/a"), ...httpRoute("podinfo-east", { "podinfo-east": 1 }).spec.rules, onPath("/b")];
  const pair = splitPair(route);
  expect(verdict(pair)).toEqual(["failing", "error split-no-weight traffic:client>mirror"]);
  expect(fixOf(reportOf(pair), "split-no-weight")).toMatch(/rules\/0\/.*rules\/2\//);
});

test("with no backend that can answer, no weight is guessed", () => {
  const { findings } = reportOf(splitPair(httpRoute("podinfo-east", { gone: 0, lost: 0 })));
  expect(findings).toMatchObject([{ code: "split-no-weight", fixes: [{ steps: [{ change: null }] }] }]);
});

test("a rule's only backend gets every call, whatever its weight", () => {
  expect(reportOf(splitPair(httpRoute("podinfo", { "podinfo-east": 0 })))).toMatchObject({
    findings: [],
    mirrors: [{ reachedThrough: [{ share: 1 }] }],
  });
  const { findings } = reportOf(splitPair(httpRoute("podinfo-east", { gone: 0 })));
  expect(findings.map(({ code }) => code)).toEqual(["split-backend-empty"]);
});

test("a rule with no backends, and a route with no mirror in it, are left alone", () => {
  expect(verdict(splitPair(httpRoute("podinfo-east", {})))).toEqual(["untested"]);
  expect(verdict(splitPair(httpRoute("podinfo", { podinfo: 0, frontend: 0 })))).toEqual(["untested"]);
});

test("a ServiceProfile with no weight is a fault only if its own Service cannot answer", () => {
  const pair = splitPair(serviceProfile("podinfo", NO_WEIGHT));
  expect(checkedReport(readWhole(pair)).findings).toEqual([]);
  scale(pair.source, "podinfo", 0);
  expect(checkedReport(readWhole(pair)).findings).toMatchObject([
    { code: "split-no-weight", explanation: expect.stringContaining("calls go to `podinfo` itself") },
  ]);
});
