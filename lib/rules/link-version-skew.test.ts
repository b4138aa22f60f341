import { expect, test } from "vitest";
import { crash, editLink, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { flatPair, loadBalancerPair } from "@/e2e/scenarios/pairs";

const probing = (fields, pair = loadBalancerPair()) =>
  editLink(pair, { probeSpec: { path: "/ready", port: "4191", ...fields } });

test.each([
  [{ period: "5" }, { period: "5s" }],
  [{ period: undefined }, { period: "3s" }],
  [
    { timeout: "", failureThreshold: "three" },
    { timeout: "30s", failureThreshold: "3" },
  ],
])("%o stops a current controller's probe", (fields, mended) => {
  expect(verdict(probing(fields))).toEqual(["degraded", "warning link-version-skew probe:client>mirror"]);
  expect(fixOf(reportOf(probing(fields)), "link-version-skew")).toContain(JSON.stringify({ probeSpec: mended }));
});

test("an older controller turns the whole Link down", () => {
  const pair = probing({ period: "3" }, loadBalancerPair({ version: "stable-2.14.10" }));
  expect(verdict(pair)).toEqual(["untested", "warning link-version-skew api:client>service"]);
  pair.source.remove("Service", "podinfo-east");
  expect(verdict(pair)).toEqual(["error link-version-skew traffic:client>mirror"]);
});

test.each([
  ["edge-24.11.8", "api:client>service"],
  ["edge-25.1.1", "probe:client>mirror"],
])("on %s a period that does not parse breaks %s", (version, edge) => {
  const pair = probing({ period: "3" }, loadBalancerPair({ version }));
  expect(verdict(pair).at(-1)).toBe(`warning link-version-skew ${edge}`);
});

test("the releases that required fields which an older CRD prunes", () => {
  expect(verdict(loadBalancerPair({ version: "edge-24.9.3" }))).toEqual([
    "untested",
    "warning link-version-skew api:client>service",
  ]);
  expect(verdict(loadBalancerPair({ version: "edge-24.10.2" }))).toEqual(["untested"]);
});

test("a CRD without the controller's version counts only when the controller is not at work", () => {
  const pair = loadBalancerPair({ version: "edge-25.4.4" });
  expect(verdict(pair)).toEqual(["untested"]);
  crash(pair.source, "linkerd-service-mirror-east");
  expect(reportOf(pair).findings.map(({ summary }) => summary)).toContainEqual(
    expect.stringContaining("is older, and lacks `v1alpha3`"),
  );
});

test("every Go duration, an older Link, and a Link with no gateway are fine", () => {
  expect(verdict(probing({ period: "1m30.5s", timeout: "500ms", failureThreshold: "10" }))).toEqual(["untested"]);
  expect(verdict(loadBalancerPair({ version: "stable-2.10.2" }))).toEqual(["untested"]);
  expect(verdict(probing({ period: "" }, flatPair()))).toEqual(["untested"]);
});
