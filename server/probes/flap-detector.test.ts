import { expect, test } from "vitest";
import { FlapDetector } from "./flap-detector";

const PASSED = { outcome: "passed", detail: "" };
const RETRIED = { ...PASSED, retried: true, firstOutcome: "refused" };
const REFUSED = { outcome: "refused", detail: "" };

async function firstRound(resultOf) {
  let count = 0;
  const { outcome, flapping } = await new FlapDetector().measure("key", async () => resultOf(count++), "at-first");
  return { count, outcome, flapping };
}

test("a sound target gets eight probes in its first round", async () => {
  expect(await firstRound(() => PASSED)).toEqual({ count: 8, outcome: "passed" });
});

test("losses that go on in a second sample are flapping, and one loss alone is not", async () => {
  const losing = (isLost) => firstRound((index) => (isLost(index) ? RETRIED : PASSED));
  expect(await losing((index) => index % 4 === 3)).toMatchObject({ flapping: { failed: 6, attempts: 30 } });
  expect(await losing((index) => index === 3)).toEqual({ count: 24, outcome: "passed" });
});

test("a target that comes up or goes down in the midst of a sample does not flap", async () => {
  const comesUp = (index) => (index === 0 ? REFUSED : index < 8 ? RETRIED : PASSED);
  expect(await firstRound(comesUp)).toEqual({ count: 24, outcome: "passed" });
  expect(await firstRound((index) => (index === 0 ? PASSED : REFUSED))).toEqual({ count: 24, outcome: "refused" });
});
