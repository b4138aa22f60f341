import { expect, test } from "vitest";
import { editLink, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

const ARGO = "argocd-application-controller";
const INSTANCE = { "app.kubernetes.io/instance": "shop" };

function tracked(labels, controller, annotations, pair = loadBalancerPair()) {
  const { metadata } = pair.source.find("Service", "podinfo-east");
  Object.assign(metadata, { labels: { ...metadata.labels, ...labels }, annotations });
  if (controller) pair.source.add(deployment("gitops", controller, { name: "main", image: "gitops:1" })).settle();
  return pair;
}

test.each([INSTANCE, { "argocd.argoproj.io/instance": "shop" }])("%o is a warning where Argo CD runs", (labels) => {
  const pair = editLink(tracked(labels, ARGO), { excludedLabels: ["team"] });
  expect(verdict(pair, {})).toEqual(["working", "warning mirror-pruned traffic:client>mirror"]);
  expect(fixOf(reportOf(pair), "mirror-pruned")).toContain(
    JSON.stringify({ excludedLabels: ["team", ...Object.keys(labels)] }),
  );
});

test("marks that current releases do not prune by are advice", () => {
  const advice = ["untested", "info mirror-pruned traffic:client>mirror"];
  const byAnnotation = tracked(INSTANCE, ARGO, { "argocd.argoproj.io/tracking-id": "shop:/Service:test/podinfo" });
  expect(verdict(byAnnotation)).toEqual(advice);
  expect(fixOf(reportOf(byAnnotation), "mirror-pruned")).toContain(
    '"excludedAnnotations":["argocd.argoproj.io/tracking-id"]',
  );
  expect(verdict(tracked({ "kustomize.toolkit.fluxcd.io/name": "apps" }, "kustomize-controller"))).toEqual(advice);
});

test.each([
  ["enterprise-2.17.1", false],
  ["edge-25.3.3", false],
  ["edge-25.3.4", true],
])("on %s a Link has such a list, and so gets a patch: %s", (version, hasList) => {
  const pair = tracked(INSTANCE, ARGO, undefined, loadBalancerPair({ version }));
  const { steps } = reportOf(pair).findings.find(({ code }) => code === "mirror-pruned").fixes[0];
  expect(steps.some(({ change }) => change)).toBe(hasList);
});

test("no GitOps controller, another tool's, and a label from Helm itself are fine", () => {
  for (const pair of [
    tracked(INSTANCE),
    tracked(INSTANCE, "kustomize-controller"),
    tracked(INSTANCE, ARGO, { "meta.helm.sh/release-name": "shop" }),
  ])
    expect(verdict(pair)).toEqual(["untested"]);
});

const CHART = { ...INSTANCE, "app.kubernetes.io/managed-by": "Helm" };

test.each([
  ["v3.1.0", CHART, []],
  ["v3.1.0", INSTANCE, []],
  ["v3.1.0", { "argocd.argoproj.io/instance": "shop" }, ["info"]],
  ["latest", CHART, []],
  ["v2.12.0", CHART, ["warning"]],
])("under Argo CD %s, %o gives %j", (tag, labels, severities) => {
  const pair = tracked(labels);
  pair.source.add(deployment("gitops", ARGO, { name: "main", image: `quay.io/argoproj/argocd:${tag}` })).settle();
  expect(reportOf(pair).findings.map(({ severity }) => severity)).toEqual(severities);
});
