import { expect, test } from "vitest";
import { MULTICLUSTER } from "../scenarios/cluster";
import { verdict } from "../scenarios/edits";
import { deployment } from "../scenarios/manifest";
import { nodePortPair } from "../scenarios/pairs";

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

test("the legacy Deployment counts, and a dump of other namespaces proves nothing", () => {
  expect(verdict(nodePortPair({ version: "stable-2.14.10" }))).toEqual(["untested"]);
  const pair = withoutController();
  pair.source.remove("Deployment", "other");
  expect(verdict(pair)).toEqual(["untested"]);
});
