import { expect, test } from "vitest";
import { editDeployment, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

function calling(value, pair = loadBalancerPair()) {
  editDeployment(pair.source, "frontend", (_, container) => (container.env = [{ name: "BACKEND_URL", value }]));
  return pair;
}

test.each([
  ["http://podinfo:9898/api", "podinfo-east"],
  ["podinfo.test:9898", "podinfo-east.test"],
  ["grpc://podinfo.test.svc.cluster.local", "podinfo-east.test.svc.cluster.local"],
])("%s lacks the cluster's suffix", (value, expected) => {
  const pair = calling(value);
  expect(verdict(pair, {})).toEqual(["untested", "warning caller-wrong-name traffic:client>mirror"]);
  expect(reportOf(pair).findings[0].evidence[0]).toMatchObject({
    field: 'spec.containers[].dials["BACKEND_URL"].host',
    expected,
  });
  expect(fixOf(reportOf(pair), "caller-wrong-name")).toContain("externalName: podinfo-east.test.svc.cluster.local");
});

test.each(["http://podinfo-east:9898", "http://podinfo.other", "https://podinfo.example.com"])(
  "%s is fine",
  (value) => {
    expect(verdict(calling(value))).toEqual(["untested"]);
  },
);

test("a local Service of that name is fine", () => {
  const pair = loadBalancerPair();
  pair.source.withApp("test", "podinfo", [{ port: 9898 }]);
  expect(verdict(calling("http://podinfo:9898", pair))).toEqual(["untested"]);
  expect(verdict(calling("http://podinfo:9898", federatedPair()))).toEqual(["untested"]);
});

test.each([
  ["DD_SERVICE", "podinfo", 0],
  ["OTEL_RESOURCE_SERVICE", "podinfo.test", 0],
  ["CACHE_BACKEND", "podinfo", 0],
  ["CART_SERVICE", "podinfo:9898", 1],
  ["CART_SERVICE", "podinfo.test.svc", 1],
  ["CART_HOST", "podinfo", 1],
])("a setting that may hold a mere word counts only with the form of an address: %s=%s", (name, value, count) => {
  const pair = loadBalancerPair();
  editDeployment(pair.source, "frontend", (_, container) => (container.env = [{ name, value }]));
  expect(reportOf(pair).findings).toHaveLength(count);
});

test.each([
  ["podinfo", 0],
  ["other", 1],
])("hostAliases resolve the name that they list: %s", (alias, count) => {
  const pair = calling("http://podinfo:9898");
  pair.source.find("Pod", "frontend").spec.hostAliases = [{ ip: "10.43.8.17", hostnames: [alias] }];
  expect(reportOf(pair).findings).toHaveLength(count);
});
