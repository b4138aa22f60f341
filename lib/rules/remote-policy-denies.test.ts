import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { GATEWAY_IDENTITY, MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { annotatePods, fixOf, readWhole, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";
import { authorizationPolicy, policyObject, server, serviceAccountRef } from "@/e2e/scenarios/policies";

const DENIED = ["failing", "error remote-policy-denies traffic:service>pods"];
const GATEWAY = serviceAccountRef(`${MULTICLUSTER}/linkerd-gateway`);
const CALLER = serviceAccountRef("test/frontend");
const MESH_TLS = { kind: "MeshTLSAuthentication", name: "some" };
const NETWORK = { kind: "NetworkAuthentication", name: "some" };

const admitting = (...required) => authorizationPolicy("test", "podinfo", ...required);
const meshTls = (spec) => [policyObject(MESH_TLS.kind, "test", "some", spec), admitting(MESH_TLS)];
const network = (spec) => [policyObject(NETWORK.kind, "test", "some", { networks: [spec] }), admitting(NETWORK)];
const legacy = (client, on = { name: "podinfo" }) => [
  policyObject("ServerAuthorization", "test", "old", { server: on, client }),
];

/** Both of podinfo's ports are behind one Server, and every policy kind was read. */
function guarded(objects, { accessPolicy = undefined, pair = loadBalancerPair() } = {}) {
  pair.target.find("Service", "podinfo").spec.ports[1].targetPort = 9898;
  pair.target.add(server("test", "podinfo", 9898, accessPolicy), ...objects);
  return pair;
}

const judged = (pair) => verdictOf(checkedReport(readWhole(pair)));

test.each([
  ["nobody", []],
  ["the caller, whom the pods never see", [admitting(CALLER)]],
  ["the caller's namespace", meshTls({ identityRefs: [{ kind: "Namespace", name: "test" }] })],
  ["a suffix that only looks alike", meshTls({ identities: [`*.${GATEWAY_IDENTITY.slice(18)}`] })],
  ["another network", network({ cidr: "10.99.0.0/16" })],
  ["a network but for the gateway's part", network({ cidr: "10.0.0.0/8", except: ["10.52.0.0/16"] })],
  ["an authentication that does not exist", [admitting(MESH_TLS)]],
  ["the gateway, to another Server", [authorizationPolicy("test", "other", GATEWAY)]],
  ["the gateway from another network", [network({ cidr: "10.99.0.0/16" })[0], admitting(GATEWAY, NETWORK)]],
  ["the caller, by ServerAuthorization", legacy({ meshTLS: { serviceAccounts: [{ name: "frontend" }] } })],
])("a Server that admits %s denies the gateway", (_, objects) => {
  expect(judged(guarded(objects))).toEqual(DENIED);
});

const forTarget = (targetRef) => [
  { ...admitting(GATEWAY), spec: { targetRef, requiredAuthenticationRefs: [GATEWAY] } },
];

test.each([
  ["its ServiceAccount", [admitting(GATEWAY)]],
  ["no requirement", [admitting()]],
  ["every identity", meshTls({ identities: ["*"] })],
  ["a suffix", meshTls({ identities: [`*.${GATEWAY_IDENTITY.slice(16)}`] })],
  ["its namespace", meshTls({ identityRefs: [{ kind: "Namespace", name: MULTICLUSTER }] })],
  ["its network", network({ cidr: "10.52.0.0/16" })],
  ["a policy for the namespace", forTarget({ kind: "Namespace", name: "test" })],
  ["a policy for a route", forTarget({ kind: "HTTPRoute", name: "any" })],
  ["a ServerAuthorization", legacy({ meshTLS: { identities: [GATEWAY_IDENTITY] } })],
  ["an open ServerAuthorization, by selector", legacy({ unauthenticated: true }, { selector: {} })],
])("a gateway that is admitted by %s is fine", (_, objects) => {
  expect(judged(guarded(objects))).toEqual(["untested"]);
});

test.each(["audit", "all-authenticated", "cluster-authenticated"])("accessPolicy %s is fine", (accessPolicy) => {
  expect(judged(guarded([], { accessPolicy }))).toEqual(["untested"]);
});

test.each([
  { "linkerd.io/inject": "disabled" },
  { "config.linkerd.io/skip-inbound-ports": "9000-9999" },
  { "config.linkerd.io/skip-subnets": "10.52.0.0/16" },
])("policy does not apply to pods with %o", (annotations) => {
  const pair = guarded([]);
  annotatePods(pair.target, "podinfo", annotations);
  expect(judged(pair)).toEqual(["untested"]);
});

test("one port of two degrades the mirror, and the fix admits just the gateway", () => {
  const pair = loadBalancerPair();
  pair.target.add(server("test", "podinfo", 9999));
  const report = checkedReport(readWhole(pair));
  expect(verdictOf(report)).toEqual(["degraded", "warning remote-policy-denies traffic:service>pods"]);
  expect(fixOf(report, "remote-policy-denies")).toContain(`identities:\n    - ${GATEWAY_IDENTITY}\nEOF`);
});

test("a default of deny gets a Server for each port", () => {
  const pair = loadBalancerPair();
  annotatePods(pair.target, "podinfo", { "config.linkerd.io/default-inbound-policy": "deny" });
  const report = checkedReport(readWhole(pair));
  expect(verdictOf(report)).toEqual(DENIED);
  expect(fixOf(report, "remote-policy-denies").match(/matchLabels:\n +app: podinfo\n +port: \d+/g)).toHaveLength(2);
});

test("two workloads behind the Service each get a Server", () => {
  const pair = loadBalancerPair();
  pair.target.add(
    deployment("test", "canary", { name: "app", image: "app" }, { labels: { app: "podinfo", track: "canary" } }),
  );
  for (const name of ["podinfo", "canary"])
    annotatePods(pair.target, name, { "config.linkerd.io/default-inbound-policy": "deny" });
  expect(fixOf(checkedReport(readWhole(pair)), "remote-policy-denies").match(/^kind: Server$/gm)).toHaveLength(4);
});

test("a default that admits local callers gets no Server, which would shut them out", () => {
  const pair = loadBalancerPair({}, { clusterNetworks: "10.53.0.0/16" });
  annotatePods(pair.target, "podinfo", { "config.linkerd.io/default-inbound-policy": "cluster-authenticated" });
  const report = checkedReport(readWhole(pair));
  expect(verdictOf(report)).toEqual(DENIED);
  expect(report.findings[0].fixes[0].steps).toMatchObject([{ change: null }]);
});

test("a cluster without AuthorizationPolicy gets a ServerAuthorization", () => {
  const snapshot = readWhole(guarded([]));
  snapshot.clusters[1].reads = { ...snapshot.clusters[1].reads, AuthorizationPolicy: { state: "not-served" } };
  expect(fixOf(checkedReport(snapshot), "remote-policy-denies").match(/^kind: .*/gm)).toEqual([
    "kind: ServerAuthorization",
  ]);
});

test("the fix overwrites no policy that has its name", () => {
  const taken = policyObject(MESH_TLS.kind, "test", "podinfo-gateway", { identities: ["other"] });
  expect(fixOf(checkedReport(readWhole(guarded([taken]))), "remote-policy-denies")).toContain(
    "name: podinfo-gateway-2",
  );
});

test("on a flat network it is the caller that must be admitted", () => {
  expect(judged(guarded([admitting(CALLER)], { pair: flatPair() }))).toEqual(["untested"]);
  expect(judged(guarded([admitting(GATEWAY)], { pair: flatPair() }))).toEqual(DENIED);
});

test("a dump cannot show that no ServerAuthorization admits the gateway, so it only warns", () => {
  expect(verdict(guarded([admitting(CALLER)]))).toEqual([
    "untested",
    "warning remote-policy-denies traffic:service>pods",
  ]);
});

test("kinds that were not read raise nothing", () => {
  expect(verdict(guarded([admitting(MESH_TLS)]))).toEqual(["untested"]);
  const { findings, notEvaluated } = reportOf(guarded([]));
  expect(findings).toEqual([]);
  expect(notEvaluated).toContainEqual(expect.objectContaining({ kind: "AuthorizationPolicy" }));
});
