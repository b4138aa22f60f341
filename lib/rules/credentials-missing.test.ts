import { expect, test } from "vitest";
import { MULTICLUSTER } from "@/e2e/scenarios/cluster";
import { editLink, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const WARNS = ["untested", "warning credentials-missing api:client>service"];

function withSecretsIn(...namespaces) {
  const pair = loadBalancerPair();
  pair.source.remove("Secret");
  for (const namespace of namespaces)
    pair.source.add({ apiVersion: "v1", kind: "Secret", metadata: { name: "pull", namespace }, data: {} });
  return pair;
}

test("a Secret that is gone freezes the mirrors, and is an error when there are none", () => {
  const pair = withSecretsIn(MULTICLUSTER);
  expect(verdict(pair)).toEqual(WARNS);
  expect(fixOf(reportOf(pair), "credentials-missing")).toContain(
    "linkerd --context east -L linkerd multicluster link-gen --cluster-name=east",
  );
  pair.source.remove("Service", "podinfo-east");
  expect(verdict(pair)).toEqual(["error credentials-missing traffic:client>mirror"]);
  expect(verdict(withSecretsIn("test", "linkerd"))).toEqual(WARNS);
});

test("a Link that names another Secret than the one beside it is corrected", () => {
  const pair = editLink(loadBalancerPair(), { clusterCredentialsSecret: "east" });
  expect(fixOf(reportOf(pair), "credentials-missing")).toContain(
    '{"clusterCredentialsSecret":"cluster-credentials-east"}',
  );
});

test("a Secret without the kubeconfig key is as good as none", () => {
  const pair = loadBalancerPair();
  pair.source.find("Secret", "cluster-credentials-east").data = { config: "e30=" };
  expect(verdict(pair)).toEqual(WARNS);
});

test("Secrets that were not read, another type, and a Secret saved without its data are fine", () => {
  expect([verdict(withSecretsIn()), verdict(withSecretsIn("linkerd"))]).toEqual([["untested"], ["untested"]]);
  for (const change of [{ type: "Opaque" }, { data: undefined }]) {
    const pair = loadBalancerPair();
    Object.assign(pair.source.find("Secret", "cluster-credentials-east"), change);
    expect(verdict(pair)).toEqual(["untested"]);
  }
});
