import { expect, test } from "vitest";
import { diagnose } from "../verdict/diagnose";
import { readWhole } from "@/e2e/scenarios/edits";
import { loadBalancerPair } from "@/e2e/scenarios/pairs";
import { gapLinesOf } from "./gap-lines";

test("Secrets are asked for in the Links' namespace alone, whatever else is refused", () => {
  const snapshot = readWhole(loadBalancerPair());
  const [calling] = snapshot.clusters;
  calling.reads = { ...calling.reads, Secret: { state: "forbidden" }, Pod: { state: "forbidden" } };
  const permissions = gapLinesOf(diagnose(snapshot).notEvaluated).flatMap(({ permission }) => permission ?? []);
  expect(permissions.sort()).toEqual([
    "get, list and watch pods in all namespaces",
    "get, list and watch secrets in the Links' namespace",
  ]);
});
