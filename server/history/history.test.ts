import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnose } from "@/lib/verdict/diagnose";
import { runAt } from "@/lib/history/timeline";
import { editLink, probedSnapshot, SAMPLE_TIME } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { BOUNDS, History } from "./history";
import { MOST_SAMPLES } from "./latencies";

const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };
const time = (second) => Date.parse(SAMPLE_TIME) + second * 1000;
const HEALTHY = probedSnapshot(nodePortPair(), {}, { latencyMs: 7 });
const BLOCKED = { ...HEALTHY, probes: probedSnapshot(nodePortPair(), { 31500: "timed-out" }).probes };
const UNPROBED = { ...HEALTHY, probes: [] };
const WRONG_PORT = probedSnapshot(editLink(nodePortPair(), { gatewayPort: "4143" }), { 4143: "refused" });

function momentOf(state, second) {
  const at = new Date(time(second)).toISOString();
  const snapshot = { ...state, takenAt: at, probes: state.probes.map((probe) => ({ ...probe, at })) };
  return { snapshot, report: diagnose(snapshot) };
}

/** Records each state for so many seconds. */
function recorded(stretches, bounds = {}, every = 1) {
  const history = new History({ ...BOUNDS, ...bounds });
  let second = 0;
  for (const [state, length] of stretches)
    for (const end = second + length; second < end; second += every) history.record(momentOf(state, second));
  const now = time(second);
  return { history, now, timeline: history.timelineOf(MIRROR, now) };
}

test("a past moment gives the report that it gave then", () => {
  const { history, now } = recorded([
    [HEALTHY, 10],
    [WRONG_PORT, 10],
    [HEALTHY, 10],
  ]);
  expect(history.momentAt(time(10) - 1, now).report).toEqual(momentOf(HEALTHY, 9).report);
  expect(history.momentAt(time(10), now)).toMatchObject({ isPast: true, report: momentOf(WRONG_PORT, 10).report });
  expect([history.momentAt(time(-1), now), history.momentAt(now + 1, now)]).toEqual([undefined, undefined]);
});

test("whatever is thinned or forgotten, each moment has the status that the strip shows", () => {
  const stretch = fc.tuple(fc.constantFrom(HEALTHY, BLOCKED, UNPROBED, WRONG_PORT), fc.integer({ min: 1, max: 60 }));
  const limits = fc.record({ frames: fc.integer({ min: 1, max: 20 }), bytes: fc.integer({ min: 1000, max: 400_000 }) });
  fc.assert(
    fc.property(fc.array(stretch, { minLength: 1, maxLength: 6 }), limits, (stretches, bounds) => {
      const { history, now, timeline } = recorded(stretches, bounds, 4);
      for (let at = timeline.from; at <= now; at += 2000)
        expect(history.momentAt(at, now).report.mirrors[0].status).toBe(runAt(timeline.runs, at).status);
      expect(history.size.frames).toBeLessThanOrEqual(bounds.frames);
      expect(history.size.bytes).toBeLessThanOrEqual(bounds.bytes);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("quiet moments are given up before those around a break", () => {
  const { history, now, timeline } = recorded(
    [
      [HEALTHY, 100],
      [BLOCKED, 400],
    ],
    { frames: 16 },
    5,
  );
  const recordsOf = (...seconds) => seconds.map((one) => Date.parse(history.momentAt(time(one), now).snapshot.takenAt));
  expect([timeline.from, ...recordsOf(70, 99, 100)]).toEqual([0, 70, 95, 100].map(time));
});

test("what is too old is forgotten, with its break", () => {
  const { history, now, timeline } = recorded(
    [
      [HEALTHY, 20],
      [BLOCKED, 100],
    ],
    { ageMs: 60_000 },
    5,
  );
  expect(timeline).toMatchObject({ runs: [{ from: time(55), status: "failing" }], break: null });
  expect([timeline.latency[0].from, history.momentAt(time(50), now)]).toEqual([time(55), undefined]);
});

test("an edit is found though the probes took a while to notice it", () => {
  const { timeline } = recorded([
    [HEALTHY, 40],
    [{ ...HEALTHY, clusters: edited(), probes: [] }, 8],
    [{ ...BLOCKED, clusters: edited() }, 2],
  ]);
  function edited() {
    const pair = nodePortPair();
    pair.target.find("Service", "linkerd-gateway").metadata.labels = { team: "edge" };
    return probedSnapshot(pair).clusters;
  }
  expect(timeline.runs.map(({ status }) => status)).toEqual(["working", "untested", "failing"]);
  expect(timeline.break.changes).toContainEqual(
    expect.objectContaining({ field: "metadata.labels.team", after: "edge" }),
  );
});

test("each break has its own changes, and a network fault has none", () => {
  const { history, now, timeline } = recorded([
    [HEALTHY, 5],
    [WRONG_PORT, 5],
    [HEALTHY, 5],
    [BLOCKED, 5],
  ]);
  expect(timeline.break).toMatchObject({ at: time(15), since: time(10), changes: [] });
  for (const second of [2, 7]) {
    expect(history.timelineOf(MIRROR, now, time(second)).break.changes[0]).toMatchObject({
      object: { kind: "Link", cluster: "west" },
      field: "spec.gatewayPort",
      before: "31500",
      after: "4143",
    });
  }
});

test("latency is coarsened, and a single failure survives that", () => {
  const { timeline } = recorded([
    [HEALTHY, 10],
    [BLOCKED, 1],
    [HEALTHY, 2 * MOST_SAMPLES],
  ]);
  expect(timeline.latency).toHaveLength(MOST_SAMPLES);
  expect(timeline.latency.map(({ ms }) => ms).filter((ms) => ms !== 7)).toEqual([null]);
});

test("nothing is claimed for the time that the process slept", () => {
  const { history, timeline } = recorded([[HEALTHY, 1200]], {}, 600);
  expect([timeline.gaps, history.momentAt(time(300), time(600))]).toEqual([
    [{ from: time(5), until: time(600) }],
    undefined,
  ]);
});

test("5,000 mirrors and 100 pod changes a second stay within the bounds by thinning, while no status changes", () => {
  const { snapshot, report } = momentOf(HEALTHY, 0);
  const [west] = snapshot.clusters;
  const pod = west.objects.find(({ kind }) => kind === "Pod");
  const pods = Array.from({ length: 5000 }, () => ({ ...pod }));
  const mirrors = pods.map((_, index) => ({ ...report.mirrors[0], name: `mirror-${index}` }));
  const history = new History();
  for (let second = 0; second < 600; second += 5) {
    for (let change = 0; change < 500; change++) pods[(second * 100 + change) % pods.length] = { ...pod };
    const takenAt = new Date(time(second)).toISOString();
    history.record({
      snapshot: { ...snapshot, takenAt, clusters: [{ ...west, objects: pods }] },
      report: { ...report, mirrors },
    });
    expect(history.size.bytes).toBeLessThanOrEqual(BOUNDS.bytes);
  }
  expect([history.beginsAt, history.size.frames < 120]).toEqual([time(0), true]);
});
