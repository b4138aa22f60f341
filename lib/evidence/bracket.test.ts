import { expect, test } from "vitest";
import { annotatePods, editLink, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { inletsPair, inletsProPair, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";

function unmeshedServer() {
  const pair = inletsPair();
  annotatePods(pair.source, "linkerd-tunnel", { "linkerd.io/inject": "disabled" });
  return pair;
}

const ALL_REFUSED = { 6143: "refused", 6191: "refused", 6443: "refused" };

test("a NodePort that fails in front of a sound gateway, or of a dead one", () => {
  expect(verdict(nodePortPair(), { 31500: "refused", "east 4143": "passed" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>nodeport",
  ]);
  expect(verdict(nodePortPair(), { 31500: "refused", "east 4143": "refused" })).toEqual([
    "failing",
    "error network-blocked traffic:nodeport>gateway",
  ]);
});

test("a gateway pod that keeps silent to the far prober moves no blame, and alone raises none", () => {
  expect(verdict(nodePortPair(), { 31500: "refused", "east 4143": "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>nodeport",
  ]);
  expect(verdict(nodePortPair(), { "east 4143": "timed-out" })).toEqual(["working"]);
});

test("a tunnel server with no port open has no client, which is one finding on all three lanes", () => {
  const report = reportOf(unmeshedServer(), ALL_REFUSED);
  expect(verdictOf(report)).toEqual(["failing", "error tunnel-disconnected traffic:ingress>tunnel-client"]);
  expect(report.findings[0].edges.map(({ lane }) => lane)).toEqual(["traffic", "probe", "api"]);
  expect(report.findings[0].fixes[0].title).toBe("Restart the tunnel client");
});

test("a client that cannot reach its server is not told to restart", () => {
  expect(
    reportOf(unmeshedServer(), { ...ALL_REFUSED, "home 443": "timed-out" }).findings[0].fixes.map(({ title }) => title),
  ).toEqual(["Let the client reach `tunnel.example.com:443`"]);
});

test("one closed port of a connected tunnel is no lost client", () => {
  expect(verdict(unmeshedServer(), { 6143: "refused" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>tunnel-service",
  ]);
});

test("an open port that closes at once lies past the client, with or without a sidecar", () => {
  for (const pair of [unmeshedServer(), inletsPair()]) {
    expect(verdict(pair, { 6143: "reset" })).toEqual([
      "failing",
      "error tunnel-upstream-wrong traffic:tunnel-client>gateway",
    ]);
  }
});

test("an outside server is judged by its own address", () => {
  expect(verdict(inletsProPair(), { 4143: "refused", 4191: "refused" })).toEqual([
    "failing",
    "error tunnel-disconnected traffic:tunnel-server>tunnel-client",
  ]);
  expect(verdict(inletsProPair(), { 4143: "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>tunnel-server",
  ]);
});

test("each hop shows its own result", () => {
  const [{ hops }] = reportOf(nodePortPair(), { 31500: "timed-out", 9898: "timed-out", "east 4143": "passed" }).mirrors;
  expect(hops.map(({ probe }) => probe?.outcome)).toEqual([
    undefined,
    "timed-out",
    undefined,
    "timed-out",
    "passed",
    undefined,
    undefined,
  ]);
});

test("a meshed server that closes every port has no client", () => {
  expect(verdict(inletsPair(), { 6143: "reset", 6191: "reset", 6443: "reset", "home 443": "passed" })).toEqual([
    "failing",
    "error tunnel-disconnected traffic:ingress>tunnel-client",
  ]);
});

test("lanes that fail differently on one edge are one finding", () => {
  expect(verdict(loadBalancerPair(), { 4143: "not-tls", 4191: "reset" })).toEqual([
    "failing",
    "error gateway-foreign traffic:endpoints>loadbalancer",
  ]);
  expect(verdict(inletsPair(), { 6143: "timed-out", 6191: "timed-out", 6443: "timed-out" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>tunnel-service",
  ]);
});

test("a pass through the NodePort from the target clears the gateway, whatever its pod tells the prober", () => {
  expect(verdict(nodePortPair(), { 31500: "timed-out", "east 31500": "passed", "east 4143": "refused" })).toEqual([
    "failing",
    "error network-blocked traffic:endpoints>nodeport",
  ]);
});

test("another root is blamed on the roots when the target's are not known, and never on a right upstream", () => {
  expect(verdict({ source: loadBalancerPair().source }, { 4143: "other-root" })).toEqual([
    "failing",
    "error roots-not-shared traffic:external>gateway",
  ]);
  expect(verdict(inletsProPair(), { 4143: "tls-terminated" })).toEqual([
    "failing",
    "error gateway-foreign traffic:endpoints>tunnel-server",
  ]);
});

test("every IP behind several host names is probed, and each failure is named as it was", () => {
  const dns = { "a.example": ["192.168.111.6"], "b.example": ["192.168.111.10"] };
  const pair = editLink(nodePortPair(), { gatewayAddress: "a.example,b.example" }, dns);
  expect(verdict(pair, {})).toEqual(["working"]);
  expect(verdict(pair, { "192.168.111.10:31500": "timed-out" })).toEqual([
    "degraded",
    "warning network-blocked traffic:endpoints>nodeport",
  ]);
  expect(reportOf(pair, { "192.168.111.10:31500": "timed-out", 31500: "refused" }).findings[0].summary).toBe(
    "A connection to the data port of `east` at `192.168.111.10:31500` timed out. A connection to the data port of `east` at `192.168.111.6:31500` was refused.",
  );
});
