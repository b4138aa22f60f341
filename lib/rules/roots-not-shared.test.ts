import { expect, test } from "vitest";
import { verdict } from "../scenarios/edits";
import { loadBalancerPair } from "../scenarios/pairs";
import { SAMPLE_ROOT, UNRELATED_ROOT } from "../scenarios/roots";

test("roots with one subject and different keys", () => {
  expect(verdict(loadBalancerPair({}, { roots: UNRELATED_ROOT }), { 4143: "other-root" })).toEqual([
    "failing",
    "error roots-not-shared traffic:loadbalancer>gateway",
  ]);
});

test("bundles that overlap are fine", () => {
  expect(verdict(loadBalancerPair({}, { roots: UNRELATED_ROOT + SAMPLE_ROOT }))).toEqual(["untested"]);
});

test("a bundle that cannot be parsed raises nothing", () => {
  const damaged = SAMPLE_ROOT.replace(/\n.{20}/, "\n");
  expect(verdict(loadBalancerPair({}, { roots: UNRELATED_ROOT + damaged }))).toEqual(["untested"]);
});
