import { expect, test } from "vitest";
import { editDeployment, fixOf, reportOf, verdict } from "@/e2e/scenarios/edits";
import { headlessPair } from "@/e2e/scenarios/modes";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";

function flattened(name, edit) {
  const pair = loadBalancerPair();
  if (name) editDeployment(pair.source, name, (_, container) => edit(container));
  return headlessPair({ perPod: false }, pair);
}

const calling = (value) => flattened("frontend", (container) => (container.env = [{ name: "STORE_HOST", value }]));

test("the fix turns headless mirroring on, and has the mirror made anew", () => {
  expect(verdict(flattened())).toEqual(["untested", "untested", "warning headless-flattened traffic:client>mirror"]);
  expect(fixOf(reportOf(flattened()), "headless-flattened")).toMatch(
    /args\/1","value":"-enable-headless-services"[^]*delete service\/store-east[^]*rollout restart/,
  );
});

test("with it on already, the mirror is only made anew", () => {
  const pair = flattened("controller-east", ({ args }) => args.splice(1, 0, "-enable-headless-services"));
  expect(fixOf(reportOf(pair), "headless-flattened")).toMatch(
    /^kubectl --context west -n test delete service\/store-east\n/,
  );
});

test("callers that use only the Service's name make it advice", () => {
  expect(verdict(calling("store-east:9898")).at(-1)).toBe("info headless-flattened traffic:client>mirror");
  expect(verdict(calling("store-0.store-east:9898")).at(-1)).toBe("warning headless-flattened traffic:client>mirror");
});

test("a headless mirror is fine, and its Endpoints are no ClusterIP fault", () => {
  expect(
    reportOf(headlessPair()).mirrors.map(({ mode, status, findings }) => [mode, status, ...findings].join()),
  ).toEqual(["gateway,untested", ...Array(3).fill("headless,untested")]);
});
