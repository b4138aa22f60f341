// Helm's or Kustomize's output: no pods, no status, and nothing that a controller makes.
import { expect, test } from "vitest";
import { editLink, reportOf } from "@/e2e/scenarios/edits";
import { flatPair, inletsPair, loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { rendered } from "@/e2e/scenarios/relays";

function unapplied(pair) {
  pair.source.objects = pair.source.objects.filter(
    ({ metadata }) => !metadata.labels?.["mirror.linkerd.io/mirrored-service"],
  );
  return rendered(pair);
}

const findingsOf = (pair) => reportOf(pair).findings.map(({ severity, code }) => `${severity} ${code}`);
const probing = (port) => ({ path: "/ready", port });

test.each([loadBalancerPair, nodePortPair, inletsPair, flatPair])("sound manifests raise nothing: %#", (build) => {
  const { findings, unmirrored, headline } = reportOf(unapplied(build()));
  expect([findings, unmirrored, headline.text]).toEqual([[], [], "No fault found in the manifests. Checked 1 Link."]);
});

test.each([
  [{ gatewayIdentity: "gateway.other.serviceaccount.identity.linkerd.cluster.local" }, ["error link-identity-wrong"]],
  [{ targetClusterDomain: "east.example" }, ["error link-domain-wrong"]],
  [{ gatewayPort: "31501", probeSpec: probing("31500") }, ["error link-port-wrong", "warning probe-service-port"]],
  [{ gatewayPort: "4143" }, ["warning link-port-wrong"]],
  [{ clusterCredentialsSecret: "east" }, ["warning credentials-missing"]],
])("a Link with %j is caught against the target's manifests", (spec, expected) => {
  expect(findingsOf(unapplied(editLink(nodePortPair(), spec)))).toEqual(expected);
});

test.each([
  [{}, []],
  [{ gatewayAddress: "203.0.113.10:4143" }, ["error link-address-unresolved"]],
  [{ gatewayPort: "" }, ["error link-incomplete"]],
  [{ probeSpec: { ...probing("4191"), period: "3" } }, ["warning link-version-skew"]],
])("the output of link-gen alone, with %j", (spec, expected) => {
  const { source } = editLink(loadBalancerPair(), spec);
  source.objects = source.objects.filter(({ kind }) => kind === "Link" || kind === "Secret");
  expect(findingsOf({ source })).toEqual(expected);
});

test("a chart that lacks the Link's controller is a warning", () => {
  const pair = loadBalancerPair();
  pair.source.withGateway("ClusterIP").remove("Deployment", "controller-east");
  expect(findingsOf(unapplied(pair))).toEqual(["warning link-no-controller"]);
});
