import { expect, test } from "vitest";
import { sentenceOf, type FindingSummary, type Outcome } from "./outcome";

const NOTHING: Outcome = {
  fixed: [],
  doubtful: [],
  remaining: [],
  brought: [],
  stopFailing: 0,
  startFailing: 0,
  startDegrading: 0,
};
const [own, other] = ["own", "other"].map((id): FindingSummary => ({
  id,
  code: id,
  severity: "error",
  title: "",
  summary: "",
}));

test.each<[Partial<Outcome>, string]>([
  [{ fixed: [own], stopFailing: 3 }, "This would fix the fault. 3 mirrors would stop failing."],
  [{ fixed: [own], remaining: [other] }, "This would fix the fault. 1 other finding would be left."],
  [{ fixed: [own], doubtful: [other] }, "This would fix the fault. 1 other finding may be left."],
  [{ fixed: [own], brought: [other], startFailing: 1 }, "This would make things worse. 1 mirror would start to fail."],
  [
    { fixed: [own], startDegrading: 2, stopFailing: 1 },
    "This would make things worse. 2 mirrors would become degraded. 1 mirror would stop failing.",
  ],
  [{ doubtful: [own] }, "This may fix the fault. Only trying it can show that."],
  [{ remaining: [own] }, "This alone would not fix the fault."],
])("%#: the sentence claims no more than the outcome", (outcome, sentence) => {
  expect(sentenceOf({ ...NOTHING, ...outcome }, own.id, undefined)).toBe(sentence);
});
