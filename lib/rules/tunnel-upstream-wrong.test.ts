import { expect, test } from "vitest";
import { fixOf, replaceInArgs, reportOf, verdict, verdictOf } from "@/e2e/scenarios/edits";
import { GATEWAY_HOST, inletsPair } from "@/e2e/scenarios/pairs";

const FAILING = ["failing", "error tunnel-upstream-wrong traffic:tunnel-client>gateway"];

function dataUpstream(upstream) {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", `${GATEWAY_HOST}:4143`, upstream);
  return pair;
}

test.each([
  ["another Service", "podinfo.test:9898"],
  ["a Service that does not exist", "gateway.linkerd-multicluster.svc:4143"],
  ["the gateway's other port", `${GATEWAY_HOST}:4191`],
])("an upstream that is %s", (_, upstream) => {
  const report = reportOf(dataUpstream(upstream));
  expect(verdictOf(report)).toEqual(FAILING);
  expect(fixOf(report, "tunnel-upstream-wrong")).toContain(
    `"value":"--upstream=tcp:6143=${GATEWAY_HOST}:4143,tcp:6191=`,
  );
});

test("the fork denies a named upstream under strict forwarding", () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", "--strict-forwarding=false", "");
  const report = reportOf(pair);
  expect(verdictOf(report)).toEqual(FAILING);
  expect(fixOf(report, "tunnel-upstream-wrong")).toContain('"value":"--strict-forwarding=false"');
});

test("a short name is fine, and an outside one is unknown", () => {
  expect(verdict(dataUpstream("linkerd-gateway.linkerd-multicluster:4143"))).toEqual(["untested"]);
  expect(verdict(dataUpstream("gateway.example.com:4143"))).toEqual(["unknown"]);
});

test("a Service in a namespace that does not exist", () => {
  expect(verdict(dataUpstream("linkerd-gateway.typo.svc:4143"))).toEqual(FAILING);
});
