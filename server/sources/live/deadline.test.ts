import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Deadline } from "./deadline";

test("time in which the process was busy is not held against the server", async () => {
  const onPassed = vi.fn();
  new Deadline(100, onPassed);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
  await sleep(0);
  expect(onPassed).not.toHaveBeenCalled();
  await expect.poll(() => onPassed, { timeout: 30_000 }).toHaveBeenCalledOnce();
});
