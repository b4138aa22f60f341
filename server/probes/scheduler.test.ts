import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { finished } from "@/lib/steps";
import { diagnose } from "@/lib/verdict/diagnose";
import { editLink, probedSnapshot } from "@/e2e/scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "@/e2e/scenarios/linked-fleet";
import { deployment } from "@/e2e/scenarios/manifest";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { SILENT_PROBE_MS } from "./probe";
import { fixedSource, PodReplyError } from "../source";
import { ProbeScheduler } from "./scheduler";
import { Engine } from "../engine";

const LABELS = { "app.kubernetes.io/name": "mirrorpath-prober" };

/** In `pod` mode nothing is dialled from this process, so a recording `callPod` sees every probe. */
function scheduled(namespace, callPod, addresses = 30) {
  const pair = editLink(nodePortPair(), {
    gatewayAddress: Array.from({ length: addresses }, (_, index) => `192.0.2.${index + 1}`).join(","),
  });
  pair.source
    .add(deployment(namespace, "prober", { name: "prober", image: "node" }, { labels: LABELS, meshed: false }))
    .settle();
  const scheduler = new ProbeScheduler({ callPod }, { probes: "pod", proberNamespace: "mirrorpath" });
  scheduler.plan(probedSnapshot(pair));
  return scheduler;
}

test("at most 256 probes run at once, their results appear together, and none is repeated before it is due", async () => {
  const counts = { running: 0, most: 0, all: 0, published: 0 };
  const scheduler = scheduled(
    "mirrorpath",
    async () => {
      counts.all++;
      counts.most = Math.max(counts.most, ++counts.running);
      await new Promise((resolve) => setImmediate(resolve));
      counts.running--;
      counts.published += scheduler.results.length;
      return '{"outcome":"passed","detail":""}';
    },
    150,
  );
  await Promise.all([scheduler.runDue(), scheduler.runDue()]);
  await scheduler.runDue();
  expect(counts).toEqual({ running: 0, most: 256, all: 303 + 150 * 7, published: 0 });
  expect(scheduler.results).toHaveLength(303);
});

test("probes that only locate a fault rest while all is well, and run in the round in which one shows", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  let [outcome, throughMirror] = ["passed", 0];
  const scheduler = scheduled("mirrorpath", async (_cluster, _pod, { body }) => {
    if (body.port === 9898) throughMirror++;
    return JSON.stringify({ outcome, detail: "" });
  });
  const roundAfter = async (seconds) => {
    vi.advanceTimersByTime(seconds * 1000);
    await scheduler.runDue();
    return [throughMirror, scheduler.results.filter((result) => result.outcome === outcome).length];
  };
  expect([await roundAfter(0), await roundAfter(7), await roundAfter(24)]).toEqual([
    [1, 63],
    [1, 63],
    [2, 63],
  ]);
  outcome = "refused";
  expect(await roundAfter(7)).toEqual([3, 63]);
});

test.each([
  ["fails", () => Promise.reject(new Error("gone"))],
  ["talks nonsense", () => Promise.resolve('{"outcome":"exploded"}')],
])("a prober that %s proves nothing", async (_, callPod) => {
  const scheduler = scheduled("mirrorpath", callPod);
  await scheduler.runDue();
  expect(new Set(scheduler.results.map(({ outcome }) => outcome))).toEqual(new Set(["inconclusive"]));
});

test("a pod with the prober's label in another namespace is not asked", async () => {
  let calls = 0;
  const scheduler = scheduled("test", () => Promise.resolve(String(calls++)));
  await scheduler.runDue();
  expect([calls, scheduler.results[0].detail]).toEqual([0, expect.stringContaining("no ready unmeshed prober")]);
});

test("a prober that is busy is asked again", async () => {
  let calls = 0;
  const answer = () =>
    calls++ < 3 ? Promise.reject(new PodReplyError(429, "It is busy.")) : '{"outcome":"refused","detail":""}';
  const scheduler = scheduled("mirrorpath", async () => answer());
  await scheduler.runDue();
  expect(new Set(scheduler.results.map(({ outcome }) => outcome))).toEqual(new Set(["refused"]));
});

test.each([
  ["inconclusive", "not dialled: it would lead to this machine", { skipped: true }],
  ["passed", "status 200, at the second attempt", { retried: true }],
  ["bad-status", "status 503", { httpStatus: 503 }],
])("a prober of release 0.1.0 that answers %s, %s is understood", async (outcome, detail, fields) => {
  let calls = 0;
  const answer = async () => JSON.stringify(calls++ === 0 ? { outcome, detail } : { outcome, detail: "" });
  const scheduler = scheduled("mirrorpath", answer, 1);
  await scheduler.runDue();
  expect(scheduler.results[0]).toMatchObject(fields);
});

const ENGINE_TICK_MS = 500;

test.each([
  ["all was well", () => false],
  ["the API lanes were timing out already", ({ type, port }) => type === "tls" && port === 6443],
])(
  "when 20 Links and their targets' probers go silent at once while %s, all fail within 14 s",
  async (_, wasSilent) => {
    const names = ["hub", ...Array.from({ length: 20 }, (_, index) => `edge-${index}`)];
    const fleet = linkedFleet({ names, calls: (from) => from === 0, exportsEach: 1 });
    const prober = () =>
      deployment("mirrorpath", "prober", { name: "prober", image: "node" }, { labels: LABELS, meshed: false });
    for (const cluster of fleet) cluster.add(prober()).settle();
    const saved = snapshotOfFleet(fleet);
    const snapshot = { ...saved, clusters: saved.clusters.map((cluster) => ({ ...cluster, source: "live" })) };

    // The clock is simulated, and the jitter at its worst.
    vi.useFakeTimers({ toFake: ["Date", "performance", "setTimeout"] });
    const after = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
    const sleep = vi.spyOn(timers, "setTimeout").mockImplementation(after);
    syncBuiltinESMExports();
    const random = vi.spyOn(Math, "random").mockReturnValue(0.999);
    onTestFinished(() => {
      vi.useRealTimers();
      sleep.mockRestore();
      syncBuiltinESMExports();
      random.mockRestore();
    });
    let isCutOff = false;
    const callPod = async (cluster, _pod, { body, timeoutMs }) => {
      if (isCutOff && cluster !== "hub") return after(timeoutMs).then(() => Promise.reject(new Error("no answer")));
      const isSilent = wasSilent(body) || (isCutOff && body.port !== 443);
      if (isSilent) await after(SILENT_PROBE_MS);
      return JSON.stringify({ outcome: isSilent ? "timed-out" : "passed", detail: "" });
    };
    const statusesIn = ({ results }) =>
      new Set(
        diagnose({ ...snapshot, probes: results, takenAt: new Date().toISOString() }).mirrors.map(
          ({ status }) => status,
        ),
      );

    // The fault comes at each point of a round in turn.
    for (let faultAt = 15_000; faultAt < 23_000; faultAt += ENGINE_TICK_MS) {
      const scheduler = new ProbeScheduler({ callPod }, { probes: "pod", proberNamespace: "mirrorpath" });
      const runFor = async (ms) => {
        for (let passed = 0; passed < ms; passed += ENGINE_TICK_MS) {
          void scheduler.runDue();
          await vi.advanceTimersByTimeAsync(ENGINE_TICK_MS);
        }
      };
      isCutOff = false;
      scheduler.plan(snapshot);
      await runFor(faultAt);
      expect(statusesIn(scheduler)).toEqual(new Set(["working"]));
      isCutOff = true;
      await runFor(14_000);
      expect(statusesIn(scheduler)).toEqual(new Set(["failing"]));
    }
  },
);

test("a round that finds what the last one did asks for no new diagnosis", async () => {
  let outcome = "passed";
  const scheduler = scheduled("mirrorpath", async () => JSON.stringify({ outcome, detail: "" }), 1);
  await scheduler.runDue();
  const { revision } = scheduler;
  const rounds = scheduler.roundsOf(diagnose(probedSnapshot(nodePortPair())).links);
  await scheduler.runNow(rounds);
  expect(scheduler.revision).toBe(revision);
  outcome = "refused";
  await scheduler.runNow(rounds);
  expect(scheduler.revision).toBe(revision + 1);
});

describe("the clock", () => {
  function withFakeClocks() {
    vi.useFakeTimers({ toFake: ["Date", "performance", "setInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const pair = nodePortPair();
    pair.source
      .add(deployment("mirrorpath", "prober", { name: "prober", image: "node" }, { labels: LABELS, meshed: false }))
      .settle();
    const read = probedSnapshot(pair);
    const gateway = { outcome: "passed" };
    const source = {
      ...fixedSource(read),
      isLive: true,
      snapshot: () => ({ ...read, takenAt: new Date().toISOString() }),
      callPod: async (_cluster, _pod, { body }) => JSON.stringify({ outcome: body ? gateway.outcome : "", detail: "" }),
      loseWatches: vi.fn(),
    };
    const engine = new Engine(source, { probes: "pod", proberNamespace: "mirrorpath", prometheus: [] }, () => {});
    onTestFinished(() => engine.stop());
    return { engine, gateway, source, status: () => engine.freshReport().mirrors[0].status };
  }

  test("set back five minutes, keeps each result's age, stops no probe and loses no history", async () => {
    const { engine, gateway, source, status } = withFakeClocks();
    await engine.once();
    engine.keepRecording();
    vi.advanceTimersByTime(2000);
    vi.setSystemTime(Date.now() - 300_000);
    expect(status()).toBe("working");
    expect(Date.now() - Date.parse(engine.snapshot().probes[0].at)).toBe(2000);
    gateway.outcome = "refused";
    vi.advanceTimersByTime(6000);
    await engine.once();
    expect(status()).toBe("failing");
    const { runs } = finished(engine.history.timelineOf(engine.report().mirrors[0], Date.now()));
    expect(runs.map((run) => run.status)).toEqual(["working", "failing"]);
    expect(source.loseWatches).not.toHaveBeenCalled();
  });

  test("that has not moved since the last report, still begins the history at once", async () => {
    const { engine, status } = withFakeClocks();
    await engine.once();
    status();
    engine.keepRecording();
    expect(engine.history.beginsAt).toBe(Date.now());
  });

  test("after a sleep, has lost the watches before any timer fires, and trusts no old probe", async () => {
    const { engine, source, status } = withFakeClocks();
    await engine.once();
    const before = new Date();
    vi.setSystemTime(Date.now() + 3_600_000);
    expect(status()).toBe("untested");
    expect(source.loseWatches).toHaveBeenCalledExactlyOnceWith(before);
    await engine.once();
    expect(status()).toBe("working");
  });
});

test("a gateway that drops 30% of its connections is degraded in every round, and until it is clean for a minute", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  let [seed, share] = [7, 0.3];
  const isDropped = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 < share;
  const answerTo = ({ port }) => {
    if (port === 443 || port === 6443 || !isDropped()) return { outcome: "passed" };
    return isDropped() ? { outcome: "reset" } : { outcome: "passed", retried: true, firstOutcome: "reset" };
  };
  const callPod = async (_cluster, _pod, { body }) => JSON.stringify({ ...answerTo(body), detail: "" });
  const scheduler = scheduled("mirrorpath", callPod, 1);
  const snapshot = probedSnapshot(editLink(nodePortPair(), { gatewayAddress: "192.0.2.1" }));
  const verdictsOver = async (rounds) => {
    const verdicts = [];
    for (let round = 0; round < rounds; round++) {
      vi.advanceTimersByTime(6000);
      await scheduler.runDue();
      const report = diagnose({ ...snapshot, probes: scheduler.results, takenAt: new Date().toISOString() });
      verdicts.push([report.mirrors[0].status, ...report.findings.map(({ code }) => code)].join(" "));
    }
    return verdicts;
  };
  expect(new Set(await verdictsOver(120))).toEqual(new Set(["degraded connections-dropped"]));
  const { failed, attempts } = scheduler.results[0].flapping;
  expect(failed / attempts).toBeCloseTo(0.3, 0.8);
  share = 0;
  expect(new Set(await verdictsOver(8))).toEqual(new Set(["degraded connections-dropped"]));
  expect((await verdictsOver(2)).at(-1)).toBe("working");
  share = 0.3;
  await verdictsOver(12);
  share = 1;
  expect((await verdictsOver(3)).at(-1)).toMatch(/^failing/);
});
