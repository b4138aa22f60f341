import { expect, onTestFinished, test, vi } from "vitest";
import { snapshotOfPair } from "@/e2e/scenarios/edits";
import { loadBalancerPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { Engine } from "./engine";

/** Nothing is dialled: the plans are only recorded. */
function planning() {
  vi.useFakeTimers();
  let snapshot = snapshotOfPair(nodePortPair());
  const source = { isLive: true, revision: 0, snapshot: () => snapshot, stop: () => undefined };
  const engine = new Engine(source, { probes: "pod", prometheus: [] }, () => undefined);
  const plan = vi.spyOn(engine.probes, "plan").mockReturnValue();
  onTestFinished(() => {
    engine.stop();
    vi.useRealTimers();
  });
  engine.keepProbing();
  const change = (pair) => {
    snapshot = snapshotOfPair(pair);
    source.revision++;
    return snapshot.clusters;
  };
  return { engine, change, planned: () => plan.mock.calls.map(([one]) => one) };
}

test("while anyone watches, probes are planned once for a change, from the snapshot that was diagnosed", async () => {
  const { engine, change, planned } = planning();
  const shown = [];
  engine.onMoment(({ snapshot }) => shown.push(snapshot));
  await vi.advanceTimersByTimeAsync(1000);
  const clusters = change(loadBalancerPair());
  await vi.advanceTimersByTimeAsync(20_000);
  expect(planned().map((one) => shown.indexOf(one))).toEqual([0, 1]);
  expect(planned()[1].clusters).toBe(clusters);
});

test("a change that comes as the last viewer leaves is planned for too", async () => {
  const { engine, change, planned } = planning();
  const leave = engine.onMoment(() => undefined);
  await vi.advanceTimersByTimeAsync(1000);
  const clusters = change(loadBalancerPair());
  leave();
  await vi.advanceTimersByTimeAsync(500);
  expect(planned().at(-1).clusters).toBe(clusters);
});

test("a diagnosis during which the clock is set back is made again, so that the history goes on", async () => {
  const { engine, change } = planning();
  engine.keepRecording();
  await vi.advanceTimersByTimeAsync(500);
  change(loadBalancerPair());
  const snapshot = engine.snapshot.bind(engine);
  vi.spyOn(engine, "snapshot")
    .mockImplementation(() => ({ ...snapshot(), takenAt: new Date().toISOString() }))
    .mockImplementationOnce(() => {
      const taken = { ...snapshot(), takenAt: new Date().toISOString() };
      vi.setSystemTime(Date.now() - 3600_000);
      return taken;
    });
  expect(Date.parse(engine.freshReport().takenAt)).toBe(Date.now());
});
