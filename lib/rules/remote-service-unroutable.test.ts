import { expect, test } from "vitest";
import {
  editDeployment,
  editService,
  fixOf,
  probedSnapshot,
  reportOf,
  verdict,
  verdictOf,
} from "@/e2e/scenarios/edits";
import { sent, withReadings } from "@/e2e/scenarios/calls";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";
import { checkedReport } from "@/e2e/scenarios/evidence";

const FAILS = ["failing", "error remote-service-unroutable traffic:service>pods"];

function targeting(targetPorts, pair = loadBalancerPair()) {
  editDeployment(pair.target, "podinfo", (_, container) => (container.ports = [{ name: "web", containerPort: 8080 }]));
  editService(pair.target, "podinfo", {
    ports: targetPorts.map((targetPort, index) => ({ name: `p${index}`, port: 9898 + index, targetPort })),
  });
  return pair;
}

test.each([loadBalancerPair, flatPair])(
  "a named port that no pod declares is the one cause of an empty mirror: %#",
  (build) => {
    const pair = targeting(["http"], build());
    pair.target.find("Endpoints", "podinfo").subsets = [];
    expect(verdict(pair)).toEqual(FAILS);
    expect(fixOf(reportOf(pair), "remote-service-unroutable")).toContain(
      '"path":"/spec/ports/0/targetPort","value":8080',
    );
  },
);

test("one such port among others degrades it", () => {
  expect(verdict(targeting(["web", "grpc"]))).toEqual([
    "degraded",
    "warning remote-service-unroutable traffic:service>pods",
  ]);
});

test("an ExternalName fails, and the fix names the Service behind it", () => {
  const pair = loadBalancerPair();
  pair.target.withApp("test", "real", [{ port: 9898 }]);
  editService(pair.target, "podinfo", {
    type: "ExternalName",
    externalName: "real.test.svc.cluster.local",
    selector: undefined,
    clusterIP: undefined,
  });
  expect(verdict(pair)).toEqual(FAILS);
  expect(fixOf(reportOf(pair), "remote-service-unroutable")).toMatch(
    /service\/real .*exported":"true".*\n.*service\/podinfo .*exported":null/,
  );
});

test("a declared name, a declared number, and pods that were not read are fine", () => {
  expect(verdict(targeting(["web", 8080]))).toEqual(["untested"]);
  const pair = targeting(["http"]);
  pair.target.remove("Pod");
  expect(verdict(pair)).toEqual(["untested"]);
});

const SUSPECTED = ["untested", "warning remote-service-unroutable traffic:service>pods"];

test("a number that the pods neither declare nor probe is not confirmed by a handshake", () => {
  const report = reportOf(targeting([7000]), {});
  expect(verdictOf(report)).toEqual(SUSPECTED);
  expect(report.mirrors[0]).toMatchObject({ confirmedBy: null, confirmedTo: "gateway" });
  expect(fixOf(report, "remote-service-unroutable")).toContain('"path":"/spec/ports/0/targetPort","value":8080');
});

test("without a targetPort, the Service's own port is the one in doubt", () => {
  expect(verdict(targeting([undefined]), {})).toEqual(SUSPECTED);
});

test.each([0, ""])("a targetPort of %j is the Service's own port", (unset) => {
  const pair = targeting([unset]);
  editDeployment(pair.target, "podinfo", (_, container) => (container.ports = [{ containerPort: 9898 }]));
  const [{ hops, status }] = reportOf(pair, {}).mirrors;
  expect([status, hops.at(-1).in.port]).toEqual(["working", 9898]);
});

test("a real request that passes clears the doubt", () => {
  const snapshot = probedSnapshot(targeting([7000]));
  const target = { type: "request", cluster: "west", host: "podinfo-east", port: 9898, mirror: "test/podinfo-east" };
  const report = checkedReport({ ...snapshot, probes: [...snapshot.probes, { ...snapshot.probes[0], target }] });
  expect(verdictOf(report)).toEqual(["working"]);
});

test.each([
  ["declare no port at all", { ports: [] }],
  ["probe it over HTTP", { readinessProbe: { httpGet: { port: 7000, path: "/?token=hunter2" } } }],
  ["probe it over TCP", { livenessProbe: { tcpSocket: { port: 7000 } } }],
  ["probe it over gRPC", { startupProbe: { grpc: { port: 7000 } } }],
])("an undeclared number is fine where the pods %s", (_, fields) => {
  const pair = targeting([7000]);
  editDeployment(pair.target, "podinfo", (_, container) => Object.assign(container, fields));
  expect(verdict(pair, {})).toEqual(["working"]);
  expect(JSON.stringify(probedSnapshot(pair))).not.toContain("hunter2");
});

test("a sidecar's port says nothing of an application that declares none", () => {
  const pair = targeting([7000]);
  editDeployment(pair.target, "podinfo", ({ template: { spec } }, container) => {
    container.ports = [];
    spec.containers = [container, { name: "exporter", image: "exporter", ports: [{ containerPort: 9102 }] }];
  });
  expect(verdict(pair, {})).toEqual(["working"]);
});

test("one free port is not guessed for two of the Service's", () => {
  expect(fixOf(reportOf(targeting([7000, 7001])), "remote-service-unroutable")).toContain("describe");
});

test("calls and requests to one port leave the doubt about another", () => {
  const pair = targeting(["web", 7000]);
  pair.target.find("Service", "podinfo").spec.ports[1].port = 9999;
  const snapshot = probedSnapshot(pair);
  const target = { type: "request", cluster: "west", host: "podinfo-east", port: 9898, mirror: "test/podinfo-east" };
  const requested = { ...snapshot, probes: [...snapshot.probes, { ...snapshot.probes[0], target }] };
  for (const one of [requested, withReadings(snapshot, { "west/frontend": { sent: [sent({ 200: 30 })] } })]) {
    const { findings, mirrors } = checkedReport(one);
    expect(findings.map(({ code }) => code)).toEqual(["remote-service-unroutable"]);
    expect(mirrors[0].portStatuses.map(({ status }) => status)).toEqual(["working", "untested"]);
  }
});
