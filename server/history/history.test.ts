import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { finished } from "@/lib/steps";
import { diagnose } from "@/lib/verdict/diagnose";
import { runAt } from "@/lib/history/timeline";
import { editLink, probedSnapshot, readWhole, SAMPLE_TIME, scale } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { authorizationPolicy, server } from "@/e2e/scenarios/policies";
import { Slicer } from "../slicer";
import { Frames } from "./frames";
import { BOUNDS, History } from "./history";
import { MOST_SAMPLES } from "./latencies";

const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };
const time = (second) => Date.parse(SAMPLE_TIME) + second * 1000;
const iso = (second) => new Date(time(second)).toISOString();
const HEALTHY = probedSnapshot(nodePortPair(), {}, { latencyMs: 7 });
const BLOCKED = { ...HEALTHY, probes: probedSnapshot(nodePortPair(), { 31500: "timed-out" }).probes };
const UNPROBED = { ...HEALTHY, probes: [] };
const WRONG_PORT = probedSnapshot(editLink(nodePortPair(), { gatewayPort: "4143" }), { 4143: "refused" });

function momentOf(state, second) {
  const at = iso(second);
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
  return { history, now, timeline: finished(history.timelineOf(MIRROR, now)) };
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
    { frames: 36 },
    5,
  );
  const recordsOf = (...seconds) => seconds.map((one) => Date.parse(history.momentAt(time(one), now).snapshot.takenAt));
  expect([timeline.from, ...recordsOf(70, 99, 100)]).toEqual([0, 70, 95, 100].map(time));
});

test("a record that is held outlasts the thinning of quiet ones, until it is too old", () => {
  const { history } = recorded([[HEALTHY, 52]], { frames: 30, ageMs: 600_000 });
  const restored = history.holdLast();
  for (let second = 52; second < 500; second += 4) history.record(momentOf(HEALTHY, second));
  expect(diagnose(restored())).toEqual(momentOf(HEALTHY, 51).report);
  history.record(momentOf(HEALTHY, 700));
  expect(restored()).toBeUndefined();
});

test("a timeline that waits its turn has unpacked no snapshot", async () => {
  const history = new History();
  for (const [second, state] of [HEALTHY, WRONG_PORT].entries()) history.record(momentOf(state, second));
  const unpacking = vi.spyOn(Frames.prototype, "snapshotOf");
  const timeline = new Slicer().soon(history.timelineOf(MIRROR, time(2)));
  const unpackedAtOnce = unpacking.mock.calls.length;
  unpacking.mockRestore();
  expect([unpackedAtOnce, (await timeline).turns.length]).toEqual([0, 1]);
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
  expect(timeline).toMatchObject({ runs: [{ from: time(55), status: "failing" }], turns: [] });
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
  expect(timeline.turns[0].changes.fields).toContainEqual(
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
  const port = (before, after) => ({
    object: { kind: "Link", cluster: "west" },
    field: "spec.gatewayPort",
    before,
    after,
  });
  const [blocked, recovery, broken] = timeline.turns;
  expect(blocked).toMatchObject({ at: time(15), kind: "break", changes: { since: iso(10), fields: [] } });
  expect([recovery.kind, broken.kind]).toEqual(["recovery", "break"]);
  expect(recovery.changes.fields[0]).toMatchObject(port("4143", "31500"));
  expect(broken.changes.fields[0]).toMatchObject(port("31500", "4143"));
  expect(finished(history.timelineOf(MIRROR, now, time(2))).turns).toEqual(timeline.turns);
});

test("of many turns, those up to the picked moment are explained", () => {
  const flaps = Array.from({ length: 8 }, (_, index) => [index % 2 ? BLOCKED : HEALTHY, 10]);
  const { history, now, timeline } = recorded(flaps, {}, 5);
  expect([timeline.turnCount, ...timeline.turns.map(({ at }) => at)]).toEqual([7, time(70), time(60), time(50)]);
  expect(finished(history.timelineOf(MIRROR, now, time(39))).turns.map(({ at }) => at)).toEqual([40, 30, 20].map(time));
});

const told = ({ turns }) =>
  turns.map(({ kind, status, changes: { fields } }) => [kind, status, fields[0]?.object.kind, fields[0]?.field]);

function stateAfter(edit) {
  const pair = nodePortPair();
  edit(pair);
  return readWhole(pair);
}

test("a second fault on a failing mirror has an entry of its own", () => {
  const wrongPort = (pair) => editLink(pair, { gatewayPort: "4143" });
  const { timeline } = recorded([
    [readWhole(nodePortPair()), 3],
    [stateAfter(wrongPort), 3],
    [stateAfter((pair) => scale(wrongPort(pair).target, "podinfo", 0)), 3],
  ]);
  expect(timeline.runs.map(({ status }) => status)).toEqual(["untested", "failing"]);
  expect(told(timeline)).toEqual([
    ["further-fault", "failing", "Deployment", "spec.replicas"],
    ["break", "failing", "Link", "spec.gatewayPort"],
  ]);
  expect(JSON.stringify(timeline.turns[0].changes)).not.toContain("gatewayPort");
});

test("a deleted mirror keeps its timeline, with what led to that", () => {
  const unexported = stateAfter(({ source, target }) => {
    target.find("Service", "podinfo").metadata.labels = {};
    source.remove("Service", "podinfo-east");
  });
  const { timeline } = recorded([
    [readWhole(nodePortPair()), 3],
    [unexported, 3],
  ]);
  expect(timeline.runs.map(({ status }) => status)).toEqual(["untested", "absent"]);
  expect(timeline.turns[0].kind).toBe("deletion");
  expect(timeline.turns[0].changes.fields.map(({ field }) => field)).toContain(
    'metadata.labels["mirror.linkerd.io/exported"]',
  );
});

test("a turn to unknown counts, and says what could no longer be read", () => {
  const whole = readWhole(nodePortPair());
  const [west, east] = whole.clusters;
  const stale = { ...whole, clusters: [west, { ...east, reads: { ...east.reads, Pod: { state: "stale" } } }] };
  const { timeline } = recorded([
    [whole, 3],
    [stale, 3],
  ]);
  expect(told(timeline)).toEqual([["unknown", "unknown", "Cluster", "reading of Pod"]]);
});

test("a policy that was made and deleted within the lead-up is named as deleted", () => {
  const guarded = (...policies) => stateAfter(({ target }) => target.add(server("test", "podinfo", 9898), ...policies));
  const { timeline } = recorded([
    [readWhole(nodePortPair()), 10],
    [guarded(authorizationPolicy("test", "podinfo")), 10],
    [guarded(), 3],
  ]);
  expect(timeline.turns[0].changes.fields[0]).toMatchObject({ object: { kind: "AuthorizationPolicy" }, after: null });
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

/** Each of 30 pods changes between any two records, and a status changes twice a minute if told to. */
function churned(minutes, bounds, isFlapping) {
  const { snapshot, report } = momentOf(HEALTHY, 0);
  const [west] = snapshot.clusters;
  const pod = west.objects.find(({ kind }) => kind === "Pod");
  const history = new History({ ...BOUNDS, ...bounds });
  for (let second = 0; second < minutes * 60; second += 5) {
    const pods = Array.from({ length: 30 }, (_, index) => ({
      ...pod,
      metadata: { ...pod.metadata, name: `pod-${index}`, labels: { revision: `${second}-${index}` } },
    }));
    const status = isFlapping && second % 60 < 30 ? "failing" : "working";
    history.record({
      snapshot: { ...snapshot, takenAt: iso(second), clusters: [{ ...west, objects: pods }] },
      report: { ...report, mirrors: [{ ...report.mirrors[0], status }] },
    });
    expect(history.size.bytes).toBeLessThanOrEqual(bounds.bytes);
  }
  return history;
}

test("churn stays within the bounds by thinning, while no status changes", () => {
  const history = churned(10, { bytes: 60_000 }, false);
  expect([history.beginsAt, history.size.frames < 120]).toEqual([time(0), true]);
});

test("a tenth of a fleet's churn, with breaks, fits half an hour into a fiftieth of the bytes, and comes back whole", () => {
  const history = churned(30, { bytes: BOUNDS.bytes / 50 }, true);
  expect(history.beginsAt).toBe(time(0));
  const { objects } = history.momentAt(time(60), time(1800)).snapshot.clusters[0];
  expect(objects.map(({ metadata }) => metadata.labels.revision)).toEqual(objects.map((_, index) => `60-${index}`));
  expect(objects).toHaveLength(30);
});
