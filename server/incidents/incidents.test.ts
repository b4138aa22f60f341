// What makes one incident, and what it holds. e2e/storage has what depends on the database.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { ACKNOWLEDGE_ANNOTATION } from "@/lib/model/annotations";
import { sent, withReadings } from "@/e2e/scenarios/calls";
import { editLink, SAMPLE_TIME, scale } from "@/e2e/scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "@/e2e/scenarios/linked-fleet";
import { deployment } from "@/e2e/scenarios/manifest";
import { networkPolicy } from "@/e2e/scenarios/modes";
import { MIRROR, seconds, setClock, stateAfter, STATES, timeAt, Watcher } from "@/e2e/scenarios/watcher";
import { endText } from "@/lib/display/incidents";
import { diagnose } from "@/lib/verdict/diagnose";
import * as packing from "../database/packing";

const { untested, working, blocked, wrongPort, noPods, wrongPortAndNoPods } = STATES;

async function watched(...stretches) {
  const watcher = new Watcher();
  for (const [state, ...times] of stretches) await watcher.sees(state, ...times);
  expect(watcher.warnings).toEqual([]);
  return watcher;
}

const incidentsOf = async (...stretches) => (await watched(...stretches)).incidents();
const firstChange = ({ fields: [{ object, field, before, after }] }) => `${object.kind} ${field}: ${before} > ${after}`;

async function sceneTimes(watcher) {
  const [{ scenes }] = await watcher.incidents();
  return scenes.map(({ takenAt }) => takenAt).sort();
}

test("a healthy fleet has none", async () => {
  expect(await incidentsOf([working, 0, 5], [untested, 10])).toEqual([]);
});

test("an incident has its times, its mirror and callers, what broke and fixed it, and the verdict as it was", async () => {
  const [incident, ...others] = await incidentsOf([working, 0, 5], [wrongPort, 10, 20], [untested, 30], [working, 35]);
  expect(others).toEqual([]);
  expect(incident).toMatchObject({
    ...{ cluster: "west", link: "east", codes: ["link-port-wrong"], status: "failing", mirrors: [MIRROR] },
    ...{ startedAt: timeAt(10), endedAt: timeAt(30), isStartSeen: true, statusAfter: "working", failedCalls: null },
    callers: expect.arrayContaining([
      { cluster: "west", kind: "Deployment", namespace: "test", name: "frontend", isSeen: false },
    ]),
    stretches: [{ from: timeAt(10), until: timeAt(30) }],
  });
  expect(firstChange(incident.findings[0].changes)).toBe("Link spec.gatewayPort: 31500 > 4143");
  expect(firstChange(incident.changesAtEnd)).toBe("Link spec.gatewayPort: 4143 > 31500");
  const { mirrors, findings } = JSON.parse(JSON.stringify(diagnose({ ...wrongPort, takenAt: timeAt(10) })));
  expect(incident.scenes).toMatchObject([{ mirror: mirrors[0], findings, snapshot: "whole" }]);
});

test("a fault that flaps and changes its code is one incident, until it has been quiet for five minutes", async () => {
  const flaps = seconds(10, 70, 10).map((second, index) => [[blocked, working, noPods, working][index % 4], second]);
  const watcher = await watched([working, 0], ...flaps, [working, ...seconds(80, 330)], [blocked, 340]);
  expect(await watcher.list()).toMatchObject([
    { startedAt: timeAt(10), endedAt: null, returns: 4, codes: ["network-blocked", "remote-pods-unready"] },
  ]);
  await watcher.sees(working, ...seconds(350, 650));
  await watcher.sees(blocked, 660);
  expect(await watcher.list()).toMatchObject([{ startedAt: timeAt(660) }, { endedAt: timeAt(350) }]);
});

test("a second fault has its own entry, changes and path", async () => {
  const [{ findings, scenes }] = await incidentsOf([untested, 0], [wrongPort, 10], [wrongPortAndNoPods, 20]);
  expect(findings.map(({ code, firstSeenAt, changes }) => [code, firstSeenAt, firstChange(changes)])).toEqual([
    ["link-port-wrong", timeAt(10), "Link spec.gatewayPort: 31500 > 4143"],
    ["remote-pods-unready", timeAt(20), expect.stringMatching(/^Deployment spec.replicas: \d > 0$/)],
  ]);
  expect(scenes.map(({ takenAt }) => takenAt)).toEqual([timeAt(10), timeAt(20)]);
});

test("a short fault gets its snapshot, however many searches for changes wait", async () => {
  const watcher = await watched([working, 0]);
  for (const second of seconds(10, 100, 2)) {
    watcher.glimpses(blocked, second);
    watcher.glimpses(working, second + 1);
  }
  watcher.glimpses(wrongPort, 110);
  await watcher.sees(working, 111);
  expect(await sceneTimes(watcher)).toEqual([timeAt(10), timeAt(110)]);
});

/** Also stops the slicer's clock, so that the background takes a scene in one turn. */
function compressSlowly(second) {
  const { packed } = packing;
  const spies = [
    vi.spyOn(packing, "packed").mockImplementation(async (value) => {
      if (value.takenAt === timeAt(second)) await sleep(200);
      return packed(value);
    }),
    vi.spyOn(performance, "now").mockReturnValue(performance.now()),
  ];
  onTestFinished(() => spies.forEach((spy) => spy.mockRestore()));
}

const letBackgroundRun = () => sleep(0);

test.each([10, 20])("a flush stores both scenes when the one at %i s is slow to compress", async (second) => {
  compressSlowly(second);
  const watcher = await watched([working, 0]);
  watcher.glimpses(blocked, 10);
  await watcher.sees(wrongPort, 20);
  expect(await sceneTimes(watcher)).toEqual([timeAt(10), timeAt(20)]);
});

test("a flush that takes a scene also waits for the one that the background is compressing", async () => {
  compressSlowly(10);
  const watcher = await watched([working, 0]);
  watcher.glimpses(blocked, 10);
  await letBackgroundRun();
  await watcher.sees(wrongPort, 20);
  expect(await sceneTimes(watcher)).toEqual([timeAt(10), timeAt(20)]);
});

test("a flush with no time left still stores the scene that the background is compressing", async () => {
  compressSlowly(10);
  const watcher = await watched([working, 0]);
  watcher.glimpses(blocked, 10);
  await letBackgroundRun();
  await watcher.archive.recorder.flush(0);
  expect(await sceneTimes(watcher)).toEqual([timeAt(10)]);
});

test("a fault that has stood for an hour does not hide the next on its Link", async () => {
  const incidents = await incidentsOf([noPods, ...seconds(0, 3650)], [wrongPortAndNoPods, 3660], [noPods, 3670]);
  expect(incidents).toMatchObject([
    { codes: ["link-port-wrong"], startedAt: timeAt(3660), endedAt: timeAt(3670), statusAfter: "failing" },
    { codes: ["remote-pods-unready"], isStartSeen: false, endedAt: null },
  ]);
});

test("a standing fault does not swallow the return of one that once joined it", async () => {
  const incidents = await incidentsOf(
    ...[
      [untested, 0],
      [noPods, ...seconds(10, 560)],
      [wrongPortAndNoPods, 600],
      [noPods, ...seconds(610, 4260)],
    ],
    ...[
      [wrongPortAndNoPods, 4300],
      [noPods, 4310],
    ],
  );
  expect(incidents).toMatchObject([
    { codes: ["link-port-wrong"], startedAt: timeAt(4300), endedAt: timeAt(4310), scenes: [{ takenAt: timeAt(4300) }] },
    { codes: ["remote-pods-unready", "link-port-wrong"], endedAt: null },
  ]);
});

test.each([
  [250, 1],
  [350, 2],
])("a fault of unknown age, and another %i s after watching began, make %i", async (at, count) => {
  expect(await incidentsOf([noPods, ...seconds(0, at - 1)], [wrongPortAndNoPods, at])).toHaveLength(count);
});

test("a fault that shows once its cluster is read again has no known start", async () => {
  const [west, east] = untested.clusters;
  const blind = { ...untested, clusters: [west, { ...east, reads: { ...east.reads, Pod: { state: "forbidden" } } }] };
  expect(await incidentsOf([blind, 0, 50], [noPods, 60])).toMatchObject([{ isStartSeen: false }]);
  expect(await incidentsOf([blind, 0], [untested, 10, 50], [noPods, 60])).toMatchObject([{ isStartSeen: true }]);
});

function fleet(edit = () => undefined) {
  const clusters = linkedFleet({ names: ["west", "east", "north"], calls: (caller) => caller === 0, exportsEach: 40 });
  edit(...clusters);
  return snapshotOfFleet(clusters);
}
const dropGateway = (cluster) => scale(cluster, "linkerd-gateway", 0);

test("a dead gateway under many mirrors is one incident, and another Link's is another", async () => {
  const broken = fleet((_, ...targets) => targets.forEach(dropGateway));
  const incidents = await incidentsOf([fleet(), 0], [broken, 5]);
  const failing = diagnose(broken).mirrors.filter(({ status }) => status === "failing").length;
  expect(incidents.map(({ link, mirrorCount }) => [link, mirrorCount]).sort()).toEqual([
    ["east", failing / 2],
    ["north", failing / 2],
  ]);
  expect(failing).toBeGreaterThanOrEqual(80);
});

test("a large fleet's snapshot is cut down, and still gives the finding", async () => {
  const large = fleet((_, east) => dropGateway(east));
  const [west, ...others] = large.clusters;
  const pod = stateAfter(({ source }) =>
    source.add(deployment("batch", "job", { name: "app", image: "job" })).settle(),
  ).clusters[0].objects.find(({ kind, metadata }) => kind === "Pod" && metadata.namespace === "batch");
  const pods = seconds(0, 2000, 1).map((index) => ({ ...pod, metadata: { ...pod.metadata, name: `job-${index}` } }));
  const watcher = await watched([
    { ...large, clusters: [{ ...west, objects: [...west.objects, ...pods] }, ...others] },
    0,
  ]);
  const [incident] = await watcher.incidents();
  const snapshot = await packing.unpacked((await watcher.archive.snapshot(incident)).value);
  expect(incident.scenes[0].snapshot).toBe("partial");
  expect(snapshot.clusters[0].objects.length).toBeLessThan(200);
  expect(diagnose(snapshot).findings.map(({ id }) => id)).toEqual([incident.findings[0].id]);
});

test("failed calls are added up, with the callers that made them", async () => {
  const failing = withReadings(noPods, { "west/frontend": { sent: [sent({}, { errors: { FAIL_FAST: 30 } })] } });
  const rate = diagnose(failing).findings[0].failingCallsPerSecond;
  const [incident] = await incidentsOf([untested, 0], [noPods, 5], [failing, 10, 20], [untested, 30]);
  expect([rate >= 10, incident.failedCalls]).toEqual([true, rate * 20]);
  expect(incident.callers.filter(({ isSeen }) => isSeen)).toMatchObject([{ name: "frontend" }]);
  expect(incident.scenes).toMatchObject([{ takenAt: timeAt(10), mirror: { calls: { failedRatio: 1 } } }]);
});

test("an acknowledged finding makes none, and one that is acknowledged later is not said to be gone", async () => {
  const accepted = stateAfter((pair) => {
    pair.source.find("Link", "east").metadata.annotations = { [ACKNOWLEDGE_ANNOTATION]: "link-port-wrong" };
    editLink(pair, { gatewayPort: "4143" });
  });
  expect(diagnose(accepted).mirrors[0].status).toBe("failing");
  expect(await incidentsOf([untested, 0], [accepted, 5])).toEqual([]);
  const [incident] = await incidentsOf([wrongPort, 0], [accepted, 5, 10]);
  expect(endText(incident)).toBe("The finding was acknowledged. It was not fixed.");
});

test("a warning that comes true ends as an outage", async () => {
  const [{ expiresAt }] = diagnose(untested).clusters[0].certificates;
  const expiry = (Date.parse(expiresAt) - Date.parse(SAMPLE_TIME)) / 1000;
  expect(await incidentsOf([untested, ...seconds(expiry - 725, expiry + 25)])).toMatchObject([
    { status: "failing", codes: ["certificate-expired"], endedAt: null },
    { status: "at-risk", codes: ["certificate-expired"], findingAfter: "outage" },
  ]);
});

test("a warning that does no harm makes one after ten minutes, apart from an outage", async () => {
  const lockDown = ({ source }) => source.add(networkPolicy("test", { podSelector: {}, policyTypes: ["Egress"] }));
  const risky = stateAfter(lockDown);
  expect(diagnose(risky)).toMatchObject({ findings: [{ severity: "warning" }], mirrors: [{ status: "untested" }] });
  const watcher = await watched([untested, 0], [risky, ...seconds(10, 560)]);
  expect(await watcher.list()).toEqual([]);
  await watcher.sees(risky, 610);
  await watcher.sees(
    stateAfter((pair) => [lockDown(pair), scale(pair.target, "podinfo", 0)]),
    620,
  );
  expect(await watcher.list()).toMatchObject([
    { status: "failing", codes: ["remote-pods-unready"] },
    { status: "at-risk", startedAt: timeAt(10), endedAt: null },
  ]);
});

test("losing sight of a fault is not called a recovery", async () => {
  const [west, east] = untested.clusters;
  const blind = {
    ...untested,
    clusters: [west, { ...east, reads: { ...east.reads, Pod: { state: "stale", since: SAMPLE_TIME } } }],
  };
  expect(await incidentsOf([blocked, 0], [blind, 5])).toMatchObject([{ endedAt: timeAt(5), statusAfter: "unknown" }]);
});

test("after a sleep, the time between is a gap, and the incident's end is not claimed", async () => {
  const watcher = await watched([working, 0], [blocked, 10, 20], [working, 1000, 1010]);
  expect(await watcher.list()).toMatchObject([{ endedAt: timeAt(20), statusAfter: null }]);
  expect(await watcher.durations()).toEqual({ working: 20, failing: 10 });
});

test("a clock that is set back leaves one incident, which ends", async () => {
  const watcher = await watched([working, 100], [blocked, 110, 120], [blocked, 60], [working, 70, 80]);
  setClock(130);
  expect(await watcher.list()).toMatchObject([{ statusAfter: "working" }]);
});

test("a mirror's availability is its own, whether or not it shares its Link's fate", async () => {
  const withoutPods = (_, east) => {
    east.objects.find(({ kind, metadata }) => kind === "Service" && metadata.name === "api-0").spec.selector = {
      app: "none",
    };
    east.settle();
  };
  const [one, all] = [fleet(withoutPods), fleet((_, east) => dropGateway(east))];
  const own = diagnose(one).mirrors.find(({ status }) => status === "failing");
  const other = diagnose(one).mirrors.find(({ status, link }) => status !== "failing" && link === "east");
  const deleted = fleet((west) => west.remove("Service", own.name));
  const watcher = await watched([fleet(), 0], [one, 10], [all, 30], [fleet(), 70], [deleted, 75, 80]);
  expect(await watcher.durations(own)).toEqual({ untested: 15, failing: 60, absent: 5 });
  expect(await watcher.durations(other)).toEqual({ untested: 40, failing: 40 });
  const link = { cluster: "west", namespace: "linkerd-multicluster", name: "east" };
  expect(await watcher.durations(link, "link")).toEqual({ untested: 20, degraded: 20, failing: 40 });
  expect(await watcher.durations({ ...own, name: "never-seen" })).toEqual({});
});
