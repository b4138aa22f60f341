import { expect, test } from "vitest";
import { MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { nodePortPair } from "@/e2e/scenarios/pairs";

function withoutController() {
  const pair = nodePortPair();
  pair.source
    .remove("Deployment", "controller-east")
    .add(deployment(MULTICLUSTER, "other", { name: "app", image: "app" }))
    .settle();
  return pair;
}

test("existing mirrors keep their status", () => {
  expect(verdict(withoutController())).toEqual(["untested", "warning link-no-controller api:client>service"]);
});

test("a Link that mirrors nothing of what it should is an error", () => {
  const pair = withoutController();
  pair.source.remove("Service", "podinfo-east");
  expect(verdict(pair)).toEqual(["error link-no-controller traffic:client>mirror"]);
});

test("the legacy Deployment counts", () => {
  expect(verdict(nodePortPair({ version: "stable-2.14.10" }))).toEqual(["untested"]);
});

test("a dump of the whole cluster tells, though the controller was its namespace's only Deployment", () => {
  const pair = withoutController();
  pair.source.remove("Deployment", "other");
  expect(verdict(pair)).toEqual(["untested", "warning link-no-controller api:client>service"]);
});

test.each([
  ["Namespace", MULTICLUSTER],
  ["Service", "kubernetes"],
  ["Deployment", "linkerd-proxy-injector"],
])("a dump without the %s %s may be of other namespaces, and proves nothing", (kind, name) => {
  const pair = withoutController();
  pair.source.remove("Deployment", "other").remove(kind, name);
  expect(verdict(pair)).toEqual(["untested"]);
});

test("the fix applies that one controller of the chart, with the Link's probe port", () => {
  const pair = nodePortPair({ version: "edge-26.8.3" });
  pair.source.remove("Deployment", "controller-east").settle();
  expect(fixOf(reportOf(pair), "link-no-controller")).toMatch(
    /multicluster install --set '?controllers\[0\].link.ref.name=east'? --set '?controllers\[0\].gateway.probe.port=31501'? \| kubectl .*apply -f - -l mirror.linkerd.io\/cluster-name=east$/,
  );
});
