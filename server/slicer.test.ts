import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Slicer, timed } from "./slicer";

let spentMs = 0;

beforeEach(() => {
  vi.useFakeTimers();
  const fakeNow = performance.now.bind(performance);
  // Time that passes in a step, during which no timer can fire.
  vi.spyOn(performance, "now").mockImplementation(() => fakeNow() + spentMs);
});
afterEach(() => void vi.useRealTimers());

function* job(name, log, steps, stepMs = 20) {
  for (let step = 0; step < steps; step++) {
    log.push(name);
    spentMs += stepMs;
    yield;
  }
  return name;
}

test("short steps are taken together, and other work gets a turn between slices", async () => {
  const log = [];
  setImmediate(() => log.push("request"));
  const result = new Slicer().urgently(job("a", log, 4, 10));
  await vi.advanceTimersByTimeAsync(10);
  expect([await result, log]).toEqual(["a", ["a", "a", "request", "a", "a"]]);
});

test("jobs in the background take turns whole, and wait for an urgent one", async () => {
  const [slicer, log] = [new Slicer(), []];
  const results = [slicer.inBackground(job("a", log, 2)), slicer.inBackground(job("b", log, 2))];
  results.push(slicer.urgently(job("urgent", log, 3)));
  await vi.advanceTimersByTimeAsync(1000);
  expect(log).toEqual(["urgent", "urgent", "urgent", "a", "a", "b", "b"]);
  expect(await Promise.all(results)).toEqual(["a", "b", "urgent"]);
});

test("the background gets a slice even while urgent work never ends", async () => {
  const [slicer, log] = [new Slicer(), []];
  const endless = { next: () => ((spentMs += 20), { done: log.length > 0 }) };
  void slicer.urgently(endless);
  void slicer.inBackground(job("a", log, 1));
  await vi.advanceTimersByTimeAsync(0);
  expect(log).toEqual([]);
  await vi.advanceTimersByTimeAsync(100);
  expect(log).toEqual(["a"]);
});

test("however many jobs wait in the background, they rest twice as long as they work", async () => {
  const [slicer, log] = [new Slicer(), []];
  for (let count = 0; count < 50; count++) void slicer.inBackground(job("a", log, 1));
  await vi.advanceTimersByTimeAsync(399);
  expect(log).toHaveLength(10);
});

test("a job that throws holds up no other", async () => {
  const [slicer, log] = [new Slicer(), []];
  const broken = { next: () => JSON.parse("{") };
  const results = Promise.allSettled([
    slicer.urgently(broken),
    slicer.inBackground(broken),
    slicer.soon(job("a", log, 2)),
  ]);
  await vi.advanceTimersByTimeAsync(1000);
  expect((await results).map(({ status }) => status)).toEqual(["rejected", "rejected", "fulfilled"]);
});

test("a job's time leaves out its pauses", async () => {
  const result = new Slicer().inBackground(timed(job("a", [], 3)));
  await vi.advanceTimersByTimeAsync(1000);
  expect(await result).toEqual(["a", 60]);
});
