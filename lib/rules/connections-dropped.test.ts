import { expect, test } from "vitest";
import { REQUEST_ANNOTATION } from "../model/annotations";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { editLink, probedSnapshot, scale, verdictOf } from "@/e2e/scenarios/edits";
import { flatPair, inletsPair, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { chiselPair } from "@/e2e/scenarios/relays";

const FLAPS = { outcome: "inconclusive", flapping: { failed: 29, attempts: 96, outcome: "refused" } };
const isHandshake = ({ type, cluster }) => type === "handshake" && cluster !== "east";

function withFlapping(pair, flaps, outcomes = {}, result = {}) {
  const snapshot = probedSnapshot(pair, outcomes, result);
  return checkedReport({
    ...snapshot,
    probes: snapshot.probes.map((one) => (flaps(one.target) ? { ...one, ...FLAPS } : one)),
  });
}

test("one finding gives the share, on the edge in front of a gateway whose pod always answers", () => {
  const report = withFlapping(
    loadBalancerPair(),
    ({ cluster, port }) => cluster === "west" && [4143, 4191].includes(port),
    { "east 4143": "passed" },
  );
  expect(verdictOf(report)).toEqual(["degraded", "warning connections-dropped traffic:endpoints>loadbalancer"]);
  expect(report.findings[0]).toMatchObject({
    basis: "measured",
    summary: "About 30% of connections to the data port of `east` at `203.0.113.10:4143` fail.",
  });
});

test("a gateway whose own pod loses them is marked itself", () => {
  const report = withFlapping(loadBalancerPair(), ({ type }) => type === "handshake");
  expect(verdictOf(report)).toEqual(["degraded", "warning connections-dropped traffic:loadbalancer>gateway"]);
});

test("of several addresses, the fix keeps those that always answer", () => {
  const pair = editLink(nodePortPair(), { gatewayAddress: "192.0.2.1,192.0.2.2" });
  const { findings } = withFlapping(pair, ({ host }) => host === "192.0.2.2");
  expect(findings).toMatchObject([
    { fixes: [{ steps: [{ change: { patch: { spec: { gatewayAddress: "192.0.2.1" } } } }] }, {}] },
  ]);
});

test("losses that are seen from outside the cluster blame nothing", () => {
  const outside = { origin: { inside: false, label: "a laptop" } };
  expect(verdictOf(withFlapping(loadBalancerPair(), isHandshake, {}, outside))).toEqual(["untested"]);
});

test("on a flat network the pods' edge is marked", () => {
  const pair = flatPair();
  const report = withFlapping(pair, ({ type }) => type === "handshake");
  expect(verdictOf(report)).toEqual(["degraded", "warning connections-dropped traffic:service>pods"]);
});

test("requests that fail now and then are reported, unless a probe has placed the loss", () => {
  const pair = loadBalancerPair();
  pair.source.find("Service", "podinfo-east").metadata.annotations = { [REQUEST_ANNOTATION]: "GET /healthz" };
  expect(verdictOf(withFlapping(pair, ({ type }) => type === "request"))).toEqual([
    "degraded",
    "warning connections-dropped traffic:gateway>service",
  ]);
  expect(verdictOf(withFlapping(pair, isHandshake, { request: "reset" }))).toEqual([
    "degraded",
    "warning connections-dropped traffic:endpoints>loadbalancer",
  ]);
});

test.each([
  [inletsPair, "linkerd-tunnel"],
  [chiselPair, "chisel-server"],
])("a second tunnel server is the one cause, whether its probes flap or fail: %#", (make, server) => {
  const pair = make();
  const home = [pair.source, pair.target].find(({ objects }) =>
    objects.some(({ kind, metadata }) => kind === "Deployment" && metadata.name === server),
  );
  scale(home, server, 2);
  const isEntry = ({ type, cluster }) => type === "handshake" && cluster === pair.source.name;
  const told = ({ mirrors, findings }) => [
    mirrors[0].status,
    ...findings.map(({ summary, basis }) => `${basis}: ${summary}`),
  ];
  const cause = `measured: Tunnel server \`${server}\` has 2 pods, but only 1 client pod.`;
  expect(told(withFlapping(pair, isEntry))).toEqual(["degraded", cause]);
  expect(told(withFlapping(pair, () => false, { handshake: "refused" }))).toEqual(["failing", cause]);
});

test("an address that never answers is not one to keep", () => {
  const pair = editLink(nodePortPair(), { gatewayAddress: "192.0.2.1,192.0.2.2" });
  const { findings } = withFlapping(pair, ({ host }) => host === "192.0.2.2", { "192.0.2.1:31500": "timed-out" });
  const { fixes } = findings.find(({ code }) => code === "connections-dropped");
  expect(fixes.map(({ title }) => title)).toEqual(["Find what drops the connections"]);
});
