import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { federatedPair, twoWayPair } from "@/e2e/scenarios/modes";
import { flatPair, inletsPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const SAME = { pods: "10.42" };
const FAILS = ["failing", "error pod-ranges-overlap traffic:service>pods"];
const nodesOf = ({ objects }) => objects.filter(({ kind }) => kind === "Node");

test("pods whose addresses the calling cluster has too cannot be reached, and that explains a failed probe", () => {
  expect(verdict(flatPair(SAME), { 4143: "reset" })).toEqual(FAILS);
  expect(verdict(federatedPair(undefined, flatPair(SAME)))).toEqual([
    "degraded",
    "warning pod-ranges-overlap traffic:service>pods",
  ]);
});

test("equal addresses tell it with no Node read", () => {
  const pair = flatPair(SAME);
  pair.source.remove("Node");
  expect(verdict(pair)).toEqual(FAILS);
});

test("an overlap that the export's pods are not in is a warning", () => {
  const pair = flatPair();
  nodesOf(pair.target)[0].spec.podCIDR = "10.42.0.0/23";
  expect(verdict(pair)).toEqual(["untested", "warning pod-ranges-overlap traffic:service>pods"]);
});

test("where the Link has a gateway, the fix goes through it", () => {
  const pair = loadBalancerPair({}, SAME);
  const label = { "mirror.linkerd.io/exported": "remote-discovery" };
  pair.target.find("Service", "podinfo").metadata.labels = label;
  pair.source.find("Service", "podinfo-east").metadata.labels["multicluster.linkerd.io/remote-discovery"] = "east";
  editLink(pair, { remoteDiscoverySelector: { matchLabels: label } });
  expect(fixOf(reportOf(pair), "pod-ranges-overlap")).toContain('{"mirror.linkerd.io/exported":"true"}');
});

test("a gateway, a tunnel, equal Service ranges, and node ranges that the plugin ignores are fine", () => {
  const ignored = flatPair();
  for (const cluster of [ignored.source, ignored.target])
    for (const node of nodesOf(cluster)) node.spec.podCIDR = "10.244.0.0/24";
  for (const pair of [loadBalancerPair({}, SAME), inletsPair(), flatPair({ services: "10.43" }), ignored])
    expect(verdict(pair)).toEqual(["untested"]);
});

test("Links both ways share one finding, with a fix for each", () => {
  const pair = twoWayPair();
  const label = { "mirror.linkerd.io/exported": "remote-discovery" };
  for (const [near, far] of [
    [pair.source, pair.target],
    [pair.target, pair.source],
  ]) {
    far.find("Service", "podinfo").metadata.labels = label;
    near.find("Service", `podinfo-${far.name}`).metadata.labels["multicluster.linkerd.io/remote-discovery"] = far.name;
    near.find("Link", far.name).spec.remoteDiscoverySelector = { matchLabels: label };
    for (const node of nodesOf(near)) node.spec.podCIDR = "10.0.0.0/8";
  }
  expect(verdict(pair)).toEqual(["failing", ...FAILS]);
  expect(reportOf(pair).findings[0].fixes.slice(0, 2)).toMatchObject([
    { title: "Use the gateway of `east`" },
    { title: "Use the gateway of `west`" },
  ]);
});
