import { expect, test } from "vitest";
import { timeTicks } from "./time-ticks";

function ticks(from, until, offsetHours = 0) {
  const { times, unit } = timeTicks({ from: Date.parse(from), until: Date.parse(until) }, 5, offsetHours * 3_600_000);
  return [unit, ...times.map((time) => new Date(time).toISOString().slice(5, 19))];
}

test("ticks are round, and as fine as their number allows", () => {
  expect(ticks("2026-01-01T10:00:07Z", "2026-01-01T10:00:41Z")).toEqual([
    "second",
    ...["10", "20", "30", "40"].map((second) => `01-01T10:00:${second}`),
  ]);
  expect(ticks("2026-01-01T10:02:00Z", "2026-01-01T10:19:00Z")).toEqual([
    "minute",
    ...["05", "10", "15"].map((minute) => `01-01T10:${minute}:00`),
  ]);
});

test("days begin at the viewer's midnight", () => {
  expect(ticks("2026-01-01T00:00:00Z", "2026-01-03T12:00:00Z", 5.5)).toEqual([
    "day",
    "01-01T18:30:00",
    "01-02T18:30:00",
  ]);
});
