import { expect, test } from "vitest";
import { remarksOn } from "../display/remarks";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { editService, fixOf, readWhole, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { httpRoute, serviceProfile, splitPair, trafficSplit } from "@/e2e/scenarios/modes";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const HALVES = { podinfo: 50, "podinfo-east": 50 };
const WARNS = ["untested", "warning split-not-in-effect traffic:client>mirror"];
const live = (pair) => checkedReport(readWhole(pair));
const adaptor = () =>
  deployment("linkerd-smi", "smi-adaptor", { name: "smi-adaptor", image: "cr.l5d.io/linkerd/smi-adaptor:v0.2.7" });

test("a TrafficSplit with no ServiceProfile sends the mirror nothing, until the fix writes one", () => {
  const pair = splitPair(trafficSplit("podinfo", HALVES));
  const report = live(pair);
  expect(verdictOf(report)).toEqual(WARNS);
  expect(report.mirrors[0].reachedThrough).toMatchObject([{ share: 0, inEffect: false }]);
  pair.source.add(report.findings[0].fixes[0].steps[0].change.manifest);
  expect(live(pair)).toMatchObject({
    findings: [],
    mirrors: [{ reachedThrough: [{ kind: "TrafficSplit", share: 0.5, inEffect: true }] }],
  });
});

test("busy callers must be restarted only where their proxies would change from routes to a ServiceProfile", () => {
  const asksForRestart = (pair) => JSON.stringify(live(pair).findings[0].fixes[0]).includes("Restart callers");
  const pair = splitPair(trafficSplit("podinfo", HALVES));
  expect(asksForRestart(pair)).toBe(true);
  pair.source.add(serviceProfile("podinfo", { podinfo: 90, "podinfo-east": 10 }));
  expect(asksForRestart(pair)).toBe(false);
  const old = splitPair(trafficSplit("podinfo", HALVES), loadBalancerPair({ version: "stable-2.12.4" }));
  expect(asksForRestart(old)).toBe(false);
});

test("with ServiceProfiles unread its share is not stated as fact, and before 2.12 it needs none", () => {
  const { findings, mirrors } = reportOf(splitPair(trafficSplit("podinfo", HALVES)));
  expect(findings).toEqual([]);
  expect(JSON.stringify(remarksOn(undefined, mirrors[0]))).toContain(
    "would send this mirror 50% of the calls to `test/podinfo`. Whether proxies follow it is unknown",
  );
  const old = splitPair(trafficSplit("podinfo", HALVES), loadBalancerPair({ version: "stable-2.11.4" }));
  expect(live(old)).toMatchObject({ findings: [], mirrors: [{ reachedThrough: [{ inEffect: true }] }] });
});

test("a ServiceProfile with other weights is what counts, unless the adaptor is about to follow", () => {
  const pair = splitPair(trafficSplit("podinfo", HALVES));
  pair.source.add(serviceProfile("podinfo", { podinfo: 90, "podinfo-east": 10 }));
  expect(live(pair).mirrors[0].reachedThrough.map(({ kind, share }) => [kind, share])).toEqual([
    ["TrafficSplit", 0],
    ["ServiceProfile", 0.1],
  ]);
  expect(verdictOf(live(pair))).toEqual(WARNS);
  pair.source.add(adaptor()).settle();
  expect(live(pair)).toMatchObject({ findings: [], mirrors: [{ reachedThrough: [{ inEffect: null }] }] });
});

test.each([
  ["a header", [{ headers: [{ name: "x-canary", value: "hunter2" }] }], false],
  ["a path", [{ path: { type: "PathPrefix", value: "/hunter2" } }], false],
  ["every path", [{ path: { type: "PathPrefix", value: "/" } }], true],
])(
  "a route that matches %s is written into a ServiceProfile only if that takes the same calls",
  (_, matches, isWritten) => {
    const route = httpRoute("podinfo", HALVES);
    route.spec.rules[0].matches = matches;
    delete route.spec.parentRefs[0].port;
    const pair = splitPair(route, loadBalancerPair({ version: "stable-2.12.4" }));
    expect(fixOf(reportOf(pair), "split-not-in-effect").includes("dstOverrides")).toBe(isWritten);
    expect(JSON.stringify(readWhole(pair))).not.toContain("hunter2");
  },
);

test("a route on a missing Service, on an opaque port, or behind an older one", () => {
  const opaque = splitPair();
  opaque.source.find("Service", "podinfo").metadata.annotations = { "config.linkerd.io/opaque-ports": "9898" };
  const madeIn = (year, name, weights) => ({
    ...httpRoute("podinfo", weights),
    metadata: { name, namespace: "test", creationTimestamp: `${year}-01-01T00:00:00Z` },
  });
  const [twice, older] = [splitPair(madeIn(2026, "new", HALVES)), madeIn(2025, "old", { podinfo: 1 })];
  twice.source.add(older);
  expect(
    [splitPair(httpRoute("pod-info", HALVES)), opaque, twice].map(
      (pair) => live(pair).findings[0].summary.split(". ")[1],
    ),
  ).toEqual([
    "Service `pod-info` does not exist.",
    "`podinfo` is opaque on port 9898.",
    "The older HTTPRoute `old` matches the same calls.",
  ]);
  older.spec.rules[0].matches = [{ path: { value: "/admin" } }];
  expect(live(twice).findings).toEqual([]);
});

test("a ServiceProfile with routes outranks an HTTPRoute, and an empty one does not", () => {
  const [pair, profile] = [splitPair(), serviceProfile("podinfo", {})];
  editService(pair.source, "podinfo", { ports: [{ name: "http", port: 9898 }] });
  pair.source.add(profile);
  expect(verdict(pair)).toEqual(["untested"]);
  profile.spec.routes = [{ name: "all", condition: { pathRegex: ".*" } }];
  expect(verdict(pair)).toEqual(WARNS);
  expect(fixOf(reportOf(pair), "split-not-in-effect")).toContain(
    '"authority":"podinfo-east.test.svc.cluster.local:9898","weight":500',
  );
});

test("a route on a port that its Service lacks is moved to the one that it has", () => {
  const route = httpRoute("podinfo", HALVES);
  route.spec.parentRefs[0].port = 80;
  expect(fixOf(reportOf(splitPair(route)), "split-not-in-effect")).toContain(
    '"replace","path":"/spec/parentRefs/0/port","value":9898',
  );
});

test("a route that Linkerd refuses, cannot follow yet, or that is on a headless Service", () => {
  const withStatus = (status) => {
    const route = httpRoute("podinfo", HALVES);
    const conditions = [{ type: "Accepted", status, reason: "RouteReasonConflicted" }];
    return splitPair({ ...route, status: { parents: [{ parentRef: route.spec.parentRefs[0], conditions }] } });
  };
  const headless = splitPair();
  editService(headless.source, "podinfo", { clusterIP: "None" });
  const old = splitPair(undefined, loadBalancerPair({ version: "stable-2.12.4" }));
  expect([withStatus("False"), headless, old].map((pair) => reportOf(pair).findings[0].summary.split(". ")[1])).toEqual(
    [
      "Linkerd has not accepted the route (`RouteReasonConflicted`).",
      "`podinfo` is headless.",
      "Linkerd supports such a route only from 2.13.",
    ],
  );
  expect(verdict(withStatus("True"))).toEqual(["untested"]);
});

test("a split with no mirror in it is none of our business", () => {
  expect(live(splitPair(trafficSplit("podinfo", { podinfo: 1, frontend: 1 }))).findings).toEqual([]);
});
