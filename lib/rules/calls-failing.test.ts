import { expect, test } from "vitest";
import { FRONTEND_IDENTITY, nearReport, opaque, reportWith, sent, served } from "@/e2e/scenarios/calls";
import { fixOf, scale, verdictOf } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const pair = loadBalancerPair;
const failedFast = (endpoints) => sent({}, { errors: { LOAD_SHED: 30 }, endpoints });
const gateway = (rest) => ({ served: [served({}, { port: 4143, client: FRONTEND_IDENTITY, admitted: 30 })], ...rest });
const passedOn = (responses) => gateway({ sent: [sent(responses, { service: "test/podinfo" })] });

test.each([
  ["fail fast, with an endpoint that does not connect", failedFast({ ready: 0, pending: 1 }), "loadbalancer>gateway"],
  ["are reset", sent({ none: 30 }), "loadbalancer>gateway"],
  ["get 502 with no body", sent({ 502: 30 }, { bodyFrames: 0 }), "gateway>service"],
  ["get gRPC's UNAVAILABLE", sent({ "grpc 14": 30 }), "gateway>service"],
  ["are opaque, and break with no byte back", opaque({ failed: 30 }), "gateway>service"],
])("calls that all %s make the mirror failing, with no far side", (_, calls, edge) => {
  const { mirrors, findings } = nearReport(pair(), calls);
  expect(mirrors[0].status).toBe("failing");
  expect(findings).toMatchObject([
    { code: "calls-failing", severity: "error", to: edge.split(">")[1], failingCallsPerSecond: 10 },
  ]);
});

test("a share makes it degraded, and the finding has the share, the caller and the port", () => {
  const report = nearReport(pair(), sent({ 200: 21, 502: 9 }));
  expect([report.mirrors[0].status, report.findings[0].severity]).toEqual(["degraded", "warning"]);
  expect(report.findings[0].summary).toBe(
    "30% of the calls from `test/frontend` to `test/podinfo-east` on port 9898 end with status 502. The error comes from a proxy in `east` or from the application.",
  );
  expect(report.mirrors[0].calls.stops).toMatchObject([{ reason: "status", isCertain: false, callsPerSecond: 3 }]);
});

test("a pod that answers with no body is named", () => {
  const two = pair();
  scale(two.target, "podinfo", 2);
  const report = reportWith(two, {
    "west/frontend": { sent: [sent({ 200: 15, 502: 15 })] },
    "east/podinfo": [
      { served: [served({ 200: 15 }), served({}, { client: undefined, bodyFrames: 15 })] },
      { served: [served({ 502: 15 }), served({}, { client: undefined, bodyFrames: 0 })] },
    ],
  });
  const bad = report.findings[0].evidence.find(({ kind }) => kind === "Pod").name;
  expect(verdictOf(report)).toEqual(["degraded", "warning calls-failing traffic:service>pods"]);
  expect(report.findings[0].summary).toContain(`fail at \`${bad}\` in \`east\``);
  expect(fixOf(report, "calls-failing")).toContain(
    `kubectl --context east -n test logs pod/${bad} --container=linkerd-proxy`,
  );
});

test("an error that the gateway made lies before the Service, and one that it passed on lies after", () => {
  const calls = { "west/frontend": { sent: [sent({ 504: 30 })] } };
  const own = {
    served: [...gateway({}).served, served({}, { port: 4143, client: undefined, errors: { failfast: 30 } })],
  };
  expect(verdictOf(reportWith(pair(), { ...calls, "east/linkerd-gateway": own }))[1]).toBe(
    "error calls-failing traffic:gateway>service",
  );
  expect(verdictOf(reportWith(pair(), { ...calls, "east/linkerd-gateway": passedOn({ 504: 30 }) }))[1]).toBe(
    "error calls-failing traffic:service>pods",
  );
});

test.each([
  [{ 404: 30 }, "gateway domain invalid", "failing"],
  [{ 200: 3, 500: 27 }, "unexpected", "degraded"],
])("one such answer by the application does not excuse the gateway's %j", (responses, error, status) => {
  const report = reportWith(pair(), {
    "west/frontend": { sent: [sent(responses)] },
    "east/linkerd-gateway": {
      served: [...gateway({}).served, served({}, { port: 4143, client: undefined, errors: { [error]: 27 } })],
    },
    "east/podinfo": { served: [served({ 404: 1, 500: 1 })] },
  });
  expect([report.mirrors[0].status, report.findings[0].to]).toEqual([status, "service"]);
});

test("a gateway that was read before the errors began says nothing of them", () => {
  const report = reportWith(pair(), {
    "west/frontend": { sent: [sent({ 200: 20, 503: 10 })] },
    "east/linkerd-gateway": { ...passedOn({ 200: 300 }), seconds: 30, at: "2026-09-01T11:59:46.000Z" },
  });
  expect(report.mirrors[0].calls.stops).toMatchObject([{ into: "service", isCertain: false }]);
});

test("errors that the gateway never saw lie before it", () => {
  const report = reportWith(pair(), {
    "west/frontend": { sent: [sent({ 200: 20, 502: 10 })] },
    "east/linkerd-gateway": passedOn({ 200: 20 }),
  });
  expect(verdictOf(report)).toEqual(["degraded", "warning calls-failing traffic:loadbalancer>gateway"]);
});

test("on a flat network, calls that fail fast stop before the pods", () => {
  const report = reportWith(flatPair(), { "west/frontend": { sent: [failedFast({ ready: 0, pending: 1 })] } });
  expect(JSON.stringify(report.findings[0].fixes)).not.toContain("gateway");
  expect(verdictOf(report)).toEqual(["failing", "error calls-failing traffic:service>pods"]);
});

test("of a federated Service, the member whose pod fails is marked", () => {
  const federated = federatedPair();
  const [near, far] = [federated.source, federated.target].map(
    (cluster) => cluster.find("Pod", "podinfo").status.podIP,
  );
  const responses = [
    { outcome: "200", address: near, count: 15 },
    { outcome: "502", address: far, count: 15 },
  ];
  const { mirrors } = reportWith(federated, {
    "west/frontend": { sent: [sent({}, { service: "test/podinfo-federated", responses })] },
  });
  const { status, members } = mirrors.find(({ mode }) => mode === "federated");
  expect([status, ...members.map((one) => `${one.cluster} ${one.status}`)]).toEqual([
    "degraded",
    "east degraded",
    "west working",
  ]);
});

test("an old proxy's errors with no destination count for a mirror from which nothing came back", () => {
  const stalled = { sent: [opaque({ opaque: 0, connected: 0 })] };
  expect(reportWith(pair(), { "west/frontend": { ...stalled, otherErrors: 30 } }).mirrors[0].status).toBe("failing");
  expect(verdictOf(reportWith(pair(), { "west/frontend": stalled }))).toEqual(["unknown"]);
});

test.each([
  ["two failed calls", sent({ 502: 2 })],
  ["one reset in a thousand", sent({ 200: 5000, none: 5 })],
  ["the application's 503, which has a body", sent({ 503: 30 }, { bodyFrames: 30 })],
  ["404 for every call", sent({ 404: 30 })],
  ["clients that give up", sent({}, { errors: { CANCEL: 30 } })],
  ["opaque connections that break after an answer", opaque({ failed: 30, receivedBytes: 9000 })],
])("%s raise nothing", (_, calls) => {
  expect(nearReport(pair(), calls).findings).toEqual([]);
});
