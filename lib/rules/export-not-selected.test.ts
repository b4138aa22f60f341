import { expect, test } from "vitest";
import { checkedReport } from "@/e2e/scenarios/evidence";
import { editLink, fixOf, reportOf, snapshotOfPair, verdict } from "@/e2e/scenarios/edits";
import { service } from "@/e2e/scenarios/manifest";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const KEY = "mirror.linkerd.io/exported";
const WARNS = ["untested", "warning export-not-selected traffic:client>mirror"];

function marking(metadata, pair = loadBalancerPair()) {
  pair.target.add(service("test", "billing", { ports: [{ port: 80 }] }, metadata));
  return pair;
}

test.each([{ labels: { [KEY]: "True" } }, { labels: { [KEY]: "yes" } }, { annotations: { [KEY]: "true" } }])(
  "%o gets the label that the Link selects",
  (metadata) => {
    const report = reportOf(marking(metadata));
    expect(verdict(marking(metadata))).toEqual(WARNS);
    expect(report.unmirrored).toMatchObject([{ name: "billing", mirror: { cluster: "west", name: "billing-east" } }]);
    expect(fixOf(report, "export-not-selected")).toContain(
      `service/billing --type=merge -p '{"metadata":{"labels":{"${KEY}":"true"}}}'`,
    );
  },
);

test("a Link with no selector for the mode gets one", () => {
  const pair = marking({ labels: { [KEY]: "remote-discovery" } });
  expect(verdict(pair)).toEqual(WARNS);
  expect(fixOf(reportOf(pair), "export-not-selected")).toContain(
    `{"spec":{"remoteDiscoverySelector":{"matchLabels":{"${KEY}":"remote-discovery"}}}}`,
  );
});

test("a controller that is too old for the mode gets no patch", () => {
  const pair = marking({ labels: { [KEY]: "remote-discovery" } }, loadBalancerPair({ version: "stable-2.13.7" }));
  expect(reportOf(pair).findings[0].fixes[0].steps).toMatchObject([
    { change: null, text: expect.stringContaining("2.14") },
  ]);
});

test("what a narrower selector or another value leaves out is only advice", () => {
  const advice = ["untested", "info export-not-selected traffic:client>mirror"];
  expect(verdict(marking({ labels: { [KEY]: "north-only" } }))).toEqual(advice);
  const pair = marking({ labels: { [KEY]: "true" } });
  pair.target.find("Service", "podinfo").metadata.labels.to = "west";
  expect(verdict(editLink(pair, { selector: { matchLabels: { to: "west" } } }))).toEqual(advice);
});

test("an export that is turned off, or that another Link selects, is fine", () => {
  expect(verdict(marking({ labels: { [KEY]: "false" } }))).toEqual(["untested"]);
  const pair = marking({ labels: { [KEY]: "yes" } }, flatPair());
  const other = structuredClone(pair.source.find("Link", "east"));
  Object.assign(other.spec, { targetClusterName: "east2", remoteDiscoverySelector: { matchLabels: { [KEY]: "yes" } } });
  other.metadata.name = "east2";
  const report = checkedReport({
    ...snapshotOfPair({ ...pair, source: pair.source.add(other) }),
    targets: { east2: "east" },
  });
  expect(report.findings.map(({ code }) => code)).not.toContain("export-not-selected");
  expect(report.links.map(({ target }) => target.cluster)).toEqual(["east", "east"]);
});

function mirroringNothing(pair, labels) {
  pair.source.remove("Service", "podinfo-east").remove("Endpoints", "podinfo-east");
  pair.target.find("Service", "podinfo").metadata.labels = labels;
  return verdict(pair);
}

test("it is an error when the Link mirrors nothing at all", () => {
  const fails = ["error export-not-selected traffic:client>mirror"];
  expect(mirroringNothing(editLink(loadBalancerPair(), { selector: {} }), { [KEY]: "true" })).toEqual(fails);
  expect(mirroringNothing(loadBalancerPair(), { [KEY]: "yes" })).toEqual(fails);
  expect(mirroringNothing(loadBalancerPair(), { [KEY]: "remote-discovery" })).toEqual(fails);
});

test.each([
  [{ matchLabels: { to: "west" } }, "true"],
  [{ matchLabels: { to: "west" } }, "remote-discovery"],
  [{ matchLabels: { [KEY]: "true" } }, "north-only"],
])("a Link that selects %j may leave out %s on purpose, so that is no error", (selector, value) => {
  expect(mirroringNothing(editLink(loadBalancerPair(), { selector }), { [KEY]: value })).toEqual(WARNS.slice(1));
});
