import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Moments } from "./moments";
import { Slicer } from "./slicer";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function counting({ isLive = true, costMs = 0, steps = 0 } = {}) {
  const state = { revision: 0, made: 0, spentMs: 0, failures: [], error: undefined };
  const fakeNow = performance.now.bind(performance);
  // Time that passes in a step, during which no timer can fire.
  vi.spyOn(performance, "now").mockImplementation(() => fakeNow() + state.spentMs);
  const moments = new Moments(
    {
      revision: () => state.revision,
      make: function* () {
        state.made++;
        if (state.error) throw state.error;
        const { revision } = state;
        if (costMs) vi.advanceTimersByTime(costMs);
        for (let step = 0; step < steps; step++) yield void (state.spentMs += 30);
        return { isLive, revision };
      },
      failed: (error) => state.failures.push(error),
    },
    new Slicer(),
  );
  return { state, moments };
}

test("a change is diagnosed after a rest, however often it is asked for", () => {
  const { state, moments } = counting();
  moments.current();
  state.revision++;
  vi.advanceTimersByTime(99);
  expect(moments.current().revision).toBe(0);
  vi.advanceTimersByTime(1);
  expect([moments.current().revision, moments.current().revision, state.made]).toEqual([1, 1, 2]);
});

test("a costly diagnosis rests longer", () => {
  const { state, moments } = counting({ costMs: 1000 });
  moments.current();
  state.revision++;
  vi.advanceTimersByTime(749);
  expect(moments.current().revision).toBe(0);
  vi.advanceTimersByTime(1);
  expect(moments.current().revision).toBe(1);
});

test.each([
  ["live data ages", true, 2],
  ["saved data does not", false, 1],
])("with no change, %s", (_, isLive, made) => {
  const { state, moments } = counting({ isLive });
  moments.current();
  vi.advanceTimersByTime(5000);
  moments.current();
  expect(state.made).toBe(made);
});

test("a clock that is set back does not freeze the report", () => {
  const { state, moments } = counting();
  moments.current();
  state.revision++;
  vi.setSystemTime(Date.now() - 3600_000);
  expect(moments.current().revision).toBe(1);
});

test("listeners share each new moment, and nothing is made once the last has left", () => {
  const { state, moments } = counting();
  const heard = [[], []];
  const ends = heard.map((own) => moments.listen(({ revision }) => own.push(revision)));
  vi.advanceTimersByTime(1000);
  state.revision++;
  vi.advanceTimersByTime(1000);
  for (const end of ends) end();
  state.revision++;
  vi.advanceTimersByTime(10_000);
  expect([...heard, state.made]).toEqual([[0, 1], [0, 1], 2]);
});

test("a diagnosis that throws is told of once, and listeners get the next that works", () => {
  const { state, moments } = counting();
  const heard = [];
  state.error = new Error("a bug");
  moments.listen(({ revision }) => heard.push(revision));
  vi.advanceTimersByTime(1000);
  expect([state.failures, state.made]).toEqual([[state.error], 1]);
  state.error = undefined;
  vi.advanceTimersByTime(5000);
  expect(heard).toEqual([0]);
});

test("while a long diagnosis is under way, a request gets the last moment and begins no other", async () => {
  const { state, moments } = counting({ steps: 10 });
  const heard = [];
  moments.current();
  moments.listen(({ revision }) => heard.push(revision));
  await vi.advanceTimersByTimeAsync(1000);
  state.revision++;
  expect([moments.current().revision, moments.current().revision, state.made]).toEqual([0, 0, 2]);
  await vi.advanceTimersByTimeAsync(20);
  expect([moments.current().revision, heard, state.made]).toEqual([1, [0, 1], 2]);
});

test("a fresh moment is not followed by an older one that was under way", async () => {
  const { state, moments } = counting({ steps: 10 });
  moments.renew();
  state.revision++;
  expect(moments.fresh().revision).toBe(1);
  await vi.advanceTimersByTimeAsync(20);
  expect(moments.last.revision).toBe(1);
});

test("after a sleep, a request does not get the moment from before it", () => {
  const { state, moments } = counting({ steps: 10 });
  moments.current();
  state.revision++;
  vi.advanceTimersByTime(1000);
  moments.renew();
  state.revision++;
  vi.setSystemTime(Date.now() + 3600_000);
  expect(moments.current().revision).toBe(2);
});
