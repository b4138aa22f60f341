// Healthy setups of every age and shape, and the same faults in them.
import { expect, test } from "vitest";
import { MULTICLUSTER, SampleCluster } from "@/e2e/scenarios/cluster";
import { editLink, probedSnapshot, reportOf, scale, snapshotOfPair, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { twoWayPair } from "@/e2e/scenarios/modes";
import { loadBalancerPair, nodePortPair, settled, westAndEast } from "@/e2e/scenarios/pairs";
import { snapshotSchema } from "../ingest/parse-snapshot";
import { diagnose } from "./diagnose";

test.each([
  "stable-2.10.2",
  "stable-2.11.5",
  "stable-2.14.10",
  "edge-24.2.4",
  "enterprise-2.17.1",
  "enterprise-2.18.0-hotpatch",
  "git-1a2b3c",
])("a healthy pair on %s, with its own domain in the target, works", (version) =>
  expect(verdict(nodePortPair({ version }, { domain: "east.internal" }), {})).toEqual(["working"]),
);

test.each([
  ["stable-2.10.2", "failing", "error"],
  ["edge-23.3.1", "failing", "error"],
  ["enterprise-2.17.1", "untested", "warning"],
  ["git-1a2b3c", "untested", "warning"],
])("a mirror outside clusterNetworks on %s is %s", (version, status, severity) => {
  expect(verdict(loadBalancerPair({ version, clusterNetworks: "10.42.0.0/16" }))).toEqual([
    status,
    `${severity} networks-omit-services traffic:client>mirror`,
  ]);
});

test("with Links both ways, a fault stays on its own direction", () => {
  const pair = twoWayPair();
  scale(pair.source, "linkerd-gateway", 0);
  expect(reportOf(pair).mirrors.map(({ name, status }) => `${name} ${status}`)).toEqual([
    "podinfo-east untested",
    "podinfo-west failing",
  ]);
});

test("of several Links, only the one whose gateway is down fails", () => {
  const { source, target } = loadBalancerPair();
  const north = new SampleCluster({ name: "north", nodes: ["192.168.112.6"] })
    .withApp("test", "podinfo", [{ port: 9898 }], true)
    .withGateway("LoadBalancer", "203.0.113.20");
  source
    .linkTo(north, { address: "203.0.113.20", port: 4143, probePort: 4191, apiServer: "https://192.168.112.6:6443" })
    .settle();
  scale(north, "linkerd-gateway", 0);
  const snapshot = snapshotOfPair({ source, target });
  snapshot.clusters.push(...snapshotOfPair({ source: north }).clusters);
  expect(verdictOf(diagnose(snapshot))).toEqual([
    "untested",
    "failing",
    "error gateway-not-ready traffic:loadbalancer>gateway",
  ]);
});

test("of two gateways in a cluster, the one at the Link's address is judged", () => {
  const pair = loadBalancerPair();
  const named = pair.target.objects.filter(
    ({ kind, metadata }) => ["Deployment", "Service"].includes(kind) && metadata.name === "linkerd-gateway",
  );
  const twin = JSON.stringify(named)
    .replaceAll(MULTICLUSTER, "internal")
    .replace("203.0.113.10", "10.200.0.1")
    .replace(/"clusterIP":"[\d.]+"/, '"clusterIP":"10.53.9.9"');
  pair.target.add(...JSON.parse(twin)).settle();
  expect(verdict(pair)).toEqual(["untested"]);
  expect(verdict(editLink(pair, { gatewayAddress: "10.200.0.1" }))).toEqual([
    "failing",
    "error link-identity-wrong traffic:loadbalancer>gateway",
  ]);
});

function dualStack() {
  const { source, target } = westAndEast({}, {});
  target.withGateway("LoadBalancer").find("Service", "linkerd-gateway").status.loadBalancer.ingress = [
    { ip: "203.0.113.10" },
    { ip: "2001:db8::a" },
  ];
  source.linkTo(target, {
    address: "203.0.113.10,2001:DB8:0::A",
    port: 4143,
    probePort: 4191,
    apiServer: "https://[2001:db8::1]:6443",
  });
  return settled({ source, target });
}

test("a dual-stack gateway is judged on each family, however an address is spelt", () => {
  expect(verdict(dualStack(), {})).toEqual(["working"]);
  const report = reportOf(dualStack(), { "2001:db8::a:4143": "timed-out" });
  expect(verdictOf(report)).toEqual(["degraded", "warning network-blocked traffic:endpoints>loadbalancer"]);
  expect(report.findings[0].summary).toContain("[2001:db8::a]:4143");
});

test("an IPv6-only pair works, and its Service range is missed like any other", () => {
  const inIpv6 = (clusterNetworks) => {
    const text = JSON.stringify(snapshotOfPair(nodePortPair({ version: "stable-2.12.6", clusterNetworks })));
    const snapshot = JSON.parse(
      text.replace(
        /"(10|192)\.(\d+)\.(\d+)\.(\d+)(\/24)?"/g,
        (_, a, b, c, d, bits) => `"fd00:${a}:${b}::${c}:${d}${bits ? "/112" : ""}"`,
      ),
    );
    return verdictOf(diagnose(snapshotSchema.parse(snapshot)));
  };
  expect(inIpv6("10.0.0.0/8,fd00::/8")).toEqual(["untested"]);
  expect(inIpv6("10.0.0.0/8")).toEqual(["failing", "error networks-omit-services traffic:client>mirror"]);
});

test("a control plane in a namespace of its own is found, and named in fixes", () => {
  const text = JSON.stringify(
    probedSnapshot(nodePortPair({ version: "stable-2.12.6", clusterNetworks: "10.42.0.0/16" })),
  );
  const moved = text
    .replaceAll('"namespace":"linkerd"', '"namespace":"mesh"')
    .replaceAll("identity.linkerd.", "identity.mesh.");
  const { findings } = diagnose(snapshotSchema.parse(JSON.parse(moved)));
  expect(findings).toMatchObject([{ code: "networks-omit-services" }]);
  expect(findings[0].fixes[0].steps[0].command).toContain("-n mesh get configmap/linkerd-config");
});
