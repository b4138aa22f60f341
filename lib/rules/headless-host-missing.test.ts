import { expect, test } from "vitest";
import { fixOf, reportOf, SAMPLE_TIME } from "@/e2e/scenarios/edits";
import { headlessPair } from "@/e2e/scenarios/modes";

function afterLosing(lose) {
  const pair = headlessPair();
  lose(pair);
  const report = reportOf(pair);
  return {
    report,
    harmed: report.mirrors.filter(({ status }) => status !== "untested").map(({ name, status }) => `${name} ${status}`),
  };
}

const loseMirror = ({ source }) => source.remove("Service", "store-1-east").remove("Endpoints", "store-1-east");

test("a ready pod with no mirror, or no record, degrades the headless mirror", () => {
  const { report, harmed } = afterLosing(loseMirror);
  expect(harmed).toEqual(["store-east degraded"]);
  expect(report.findings).toMatchObject([
    { severity: "warning", summary: expect.stringContaining("pod `store-1` of `store`") },
  ]);
  expect(afterLosing(({ source }) => source.find("Endpoints", "store-east").subsets[0].addresses.pop()).harmed).toEqual(
    ["store-east degraded"],
  );
});

test("a per-pod mirror with no Endpoints fails, and is made anew", () => {
  const { report, harmed } = afterLosing(({ source }) => source.remove("Endpoints", "store-1-east"));
  expect(harmed).toEqual(["store-1-east failing", "store-east degraded"]);
  expect(fixOf(report, "headless-host-missing")).toMatch(/delete service\/store-1-east\n.*rollout restart/);
});

test("a pod that has just become ready, or is not ready, needs no mirror yet", () => {
  const scaling = afterLosing((pair) => {
    loseMirror(pair);
    pair.target.find("Pod", "store-1").status.conditions[0].lastTransitionTime = SAMPLE_TIME;
  });
  const unready = afterLosing((pair) => {
    loseMirror(pair);
    pair.target.find("Endpoints", "store").subsets[0].addresses.pop();
  });
  expect([scaling.report.findings, unready.report.findings]).toEqual([[], []]);
});
