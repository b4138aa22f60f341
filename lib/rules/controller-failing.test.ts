import { expect, test } from "vitest";
import { crash, scale, verdict } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";

test("a crashing controller freezes the mirrors without failing them", () => {
  const pair = nodePortPair();
  crash(pair.source, "controller-east");
  expect(verdict(pair)).toEqual(["untested", "warning controller-failing api:client>service"]);
});

test("one ready replica is enough", () => {
  const pair = nodePortPair();
  scale(pair.source, "controller-east", 2);
  crash(pair.source, "controller-east");
  expect(verdict(pair)).toEqual(["untested"]);
});
