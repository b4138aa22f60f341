import { expect, test } from "vitest";
import { editService, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { httpRoute, serviceProfile, splitPair, trafficSplit } from "@/e2e/scenarios/modes";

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
