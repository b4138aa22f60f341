import { expect, test } from "vitest";
import { fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { federatedPair } from "@/e2e/scenarios/modes";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const KEY = "multicluster.linkerd.io";

function withCopy(edit, pair = flatPair()) {
  const copy = structuredClone(pair.source.find("Secret", "cluster-credentials-east"));
  Object.assign(copy.metadata, {
    namespace: "linkerd",
    labels: { [`${KEY}/cluster-name`]: "east" },
    annotations: { [`${KEY}/trust-domain`]: "cluster.local", [`${KEY}/cluster-domain`]: "cluster.local" },
  });
  edit(copy);
  pair.source.add(copy);
  return pair;
}

const asOpaque = (copy) => (copy.type = "Opaque");

test.each([
  ["wrong `type`", asOpaque],
  ["wrong `cluster-name`", ({ metadata }) => (metadata.labels = {})],
  ["wrong `trust-domain` and `cluster-domain`", ({ metadata }) => (metadata.annotations = {})],
  [
    "no copy",
    (copy) => Object.assign(copy, { type: "Opaque", data: {}, metadata: { name: "pull", namespace: "linkerd" } }),
  ],
])("%s", (words, edit) => {
  const report = reportOf(withCopy(edit));
  expect(verdict(withCopy(edit))).toEqual(["failing", "error discovery-secret-invalid traffic:mirror>service"]);
  expect(report.findings[0].summary).toContain(words);
  expect(fixOf(report, "discovery-secret-invalid")).toMatch(
    /get secret\/cluster-credentials-east -o 'go-template=.* \| kubectl --context west create -f -$/,
  );
});

test("it takes only the remote member out of a federated Service", () => {
  const [{ status, members }] = reportOf(withCopy(asOpaque, federatedPair())).mirrors;
  expect([status, ...members.map((member) => member.status)]).toEqual(["degraded", "failing", "untested"]);
});

test("a good copy under any name, gateway-only use, and Secrets that were not read there are fine", () => {
  for (const pair of [
    withCopy(({ metadata }) => (metadata.name = "other")),
    withCopy(asOpaque, loadBalancerPair()),
    flatPair(),
  ])
    expect(verdict(pair)).toEqual(["untested"]);
});
