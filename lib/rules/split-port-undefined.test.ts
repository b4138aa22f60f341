import { expect, test } from "vitest";
import { editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { edgePair, httpRoute, serviceProfile, splitPair, trafficSplit } from "@/e2e/scenarios/modes";

const FINDING = "warning split-port-undefined traffic:client>mirror";

function routedTo(port, weight = 50) {
  const route = httpRoute("podinfo", { podinfo: 50, "podinfo-east": weight });
  route.spec.rules[0].backendRefs[1].port = port;
  return splitPair(route);
}

test("a route names a port that the mirror lacks, and the fix names the one of the same name", () => {
  expect(verdict(routedTo(80), {})).toEqual(["degraded", FINDING]);
  expect(fixOf(reportOf(routedTo(80)), "split-port-undefined")).toContain(
    '"replace","path":"/spec/rules/0/backendRefs/1/port","value":9898',
  );
});

test("with no weight it is a risk, and any port of the mirror is fine", () => {
  expect(verdict(routedTo(80, 0), {})).toEqual(["working", FINDING]);
  expect(verdict(routedTo(9999), {})).toEqual(["working"]);
});

test("a TrafficSplit keeps the port of the call, so the export gets that port", () => {
  const pair = splitPair(trafficSplit("podinfo", { podinfo: 1, "podinfo-east": 1 }));
  editService(pair.source, "podinfo", { ports: [{ name: "http", port: 80, targetPort: 9898 }] });
  expect(verdict(pair)).toEqual(["degraded", FINDING]);
  expect(fixOf(reportOf(pair), "split-port-undefined")).toMatch(
    /--context east .*service\/podinfo .*"port":80,"targetPort":9898/,
  );
});

test("a further port that only the local Service has is fine", () => {
  const pair = splitPair(serviceProfile("podinfo", { podinfo: 1, "podinfo-east": 1 }));
  editService(pair.source, "podinfo", {
    ports: [
      { name: "http", port: 9898 },
      { name: "metrics", port: 9090, targetPort: 9898 },
    ],
  });
  expect(verdict(pair)).toEqual(["untested"]);
});

test("a route on the mirror itself that sends every call to a missing port fails it", () => {
  const route = httpRoute("podinfo-east", { "podinfo-east": 1 });
  delete route.spec.parentRefs[0].port;
  route.spec.rules[0].backendRefs[0].port = 80;
  expect(verdict(splitPair(route), {})).toEqual(["failing", FINDING.replace("warning", "error")]);
});

test("a Gateway's route and an Ingress can name a missing port too", () => {
  const pair = edgePair("example.com/edge");
  editService(pair.source, "podinfo-east", { ports: [{ name: "http", port: 9898 }] });
  editService(pair.target, "podinfo", { ports: [{ name: "http", port: 9898 }] });
  pair.source.find("HTTPRoute", "shop").spec.rules[0].backendRefs[0].port = 80;
  expect(verdict(pair, {})).toEqual(["degraded", FINDING]);
  expect(fixOf(reportOf(pair), "split-port-undefined")).toContain('backendRefs/0/port","value":9898');

  const backend = { service: { name: "podinfo-east", port: { name: "web" } } };
  const metadata = { name: "shop", namespace: "test" };
  pair.source
    .remove("HTTPRoute")
    .add({ apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata, spec: { defaultBackend: backend } });
  expect(fixOf(reportOf(pair), "split-port-undefined")).toContain('service/port","value":{"number":9898}');
  backend.service.port.name = "http";
  expect(fixOf(reportOf(pair), "split-port-undefined")).toBe("");
});
