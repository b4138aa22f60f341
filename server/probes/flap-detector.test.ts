import { expect, test } from "vitest";
import { FlapDetector } from "./flap-detector";

const PASSED = { outcome: "passed", detail: "" };
const RETRIED = { ...PASSED, retried: true, firstOutcome: "reset" };

async function firstRound(isLost) {
  let count = 0;
  const result = await new FlapDetector().measure("key", async () => (isLost(count++) ? RETRIED : PASSED), "at-first");
  return { count, flapping: result.flapping };
}

test("a sound target gets eight probes in its first round", async () => {
  expect(await firstRound(() => false)).toEqual({ count: 8, flapping: undefined });
});

test("a first round with too few losses to tell looks again, and one loss alone is not flapping", async () => {
  expect(await firstRound((index) => index % 4 === 3)).toMatchObject({ flapping: { failed: 6, attempts: 30 } });
  expect(await firstRound((index) => index === 3)).toEqual({ count: 24, flapping: undefined });
});
