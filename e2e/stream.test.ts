// The stream over real sockets, from a real engine whose source is changed by hand.
import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { scale, snapshotOfPair } from "./scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "./scenarios/linked-fleet";
import { inletsReport, loadBalancerPair, nodePortPair, nodePortReport } from "./scenarios/pairs";
import { VIEWS } from "@/lib/views";
import { Engine } from "@/server/engine";
import { servedView } from "@/server/views/served-view";
import { streamHandler } from "@/server/http/stream";
import { Hub, LIMITS } from "@/server/stream/hub";
import { viewRequest } from "@/server/stream/shared-view";
import { listen } from "./support/sockets";
import { openStream } from "./support/stream";

const MIRROR = "cluster=west&namespace=test&name=podinfo-east";
const until = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });

function spyOnView(name) {
  const spy = vi.spyOn(VIEWS, name);
  onTestFinished(() => spy.mockRestore());
  return spy;
}

async function served(first = snapshotOfPair(nodePortPair()), limits = {}) {
  let snapshot = first;
  const source = {
    isLive: true,
    revision: 0,
    snapshot: () => ({ ...snapshot, takenAt: new Date().toISOString() }),
    stop: () => undefined,
  };
  const engine = new Engine(source, { probes: "off", prometheus: [] }, () => undefined);
  const handle = streamHandler(new Hub(engine, { ...LIMITS, ...limits }));
  const responses = [];
  const server = createServer((request, response) => responses.push(response) && handle(request, response));
  const { port, close } = await listen(server);
  onTestFinished(() => close().then(() => engine.stop()));
  const change = (next = snapshot) => {
    snapshot = next;
    source.revision++;
    return engine.freshReport();
  };
  return { url: `http://127.0.0.1:${port}`, engine, responses, change };
}

function wholeOf(engine, key) {
  const { name, query } = viewRequest(key);
  return JSON.stringify(servedView(engine, name, query));
}

test("after any series of changes, a reader holds exactly the views that the server would make", async () => {
  const idle = nodePortPair();
  scale(idle.target, "podinfo", 0);
  const snapshots = [nodePortPair(), nodePortReport(), loadBalancerPair(), inletsReport(), idle].map(snapshotOfPair);
  const keys = ["overview", "mirrors", `mirror?${MIRROR}`, "search?q=pod", "callers?cluster=west"];
  const { url, engine, change } = await served();
  const { answers, updates } = await openStream(url, keys);
  for (const snapshot of fc.sample(fc.constantFrom(...snapshots), { seed: 8, numRuns: 25 })) {
    change(snapshot);
    await until(() => keys.filter((key) => JSON.stringify(answers[key]) !== wholeOf(engine, key))).toEqual([]);
  }
  expect(updates.filter(({ patch }) => "set" in patch)).toHaveLength(keys.length);
});

test("on a fleet, one mirror that breaks is sent as little more than that mirror", async () => {
  const fleet = linkedFleet({ names: ["hub", "a", "b"], calls: (from) => from === 0, exportsEach: 200 });
  const { url, change } = await served(snapshotOfFleet(fleet));
  const { answers, updates } = await openStream(url, ["mirrors"]);
  await until(() => answers.mirrors?.view.total).toBe(400);
  fleet[2].remove("Service", "api-150");
  change(snapshotOfFleet(fleet));
  await until(() => answers.mirrors.view.rows[0]).toMatchObject({ name: "api-150-b", status: "failing" });
  const [whole, ...patches] = updates.map((update) => JSON.stringify(update).length);
  expect(patches).toHaveLength(1);
  expect(patches[0]).toBeLessThan(whole / 30);
});

test("a view is made once for each moment, however many read it", async () => {
  const made = spyOnView("mirrors");
  const { url, change } = await served();
  const streams = await Promise.all(Array.from({ length: 50 }, () => openStream(url, ["mirrors"])));
  change(snapshotOfPair(nodePortReport()));
  await until(() => streams.every(({ answers }) => answers.mirrors?.view.rows[0].status === "failing")).toBe(true);
  const moments = made.mock.calls.map(([moment]) => moment);
  expect(moments.length).toBe(new Set(moments).size);
});

test("a costly view skips moments, says how old that makes it, and holds up no other", async () => {
  const preview = spyOnView("preview").mockImplementation(({ report }) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    return { takenAt: report.takenAt };
  });
  const { url, change } = await served();
  const { answers, heartbeats } = await openStream(url, ["preview", "overview"]);
  await until(() => answers.preview).toBeDefined();
  for (let round = 0; round < 10; round++) {
    const { takenAt } = change();
    await until(() => answers.overview.view.takenAt >= takenAt).toBe(true);
  }
  expect(preview.mock.calls.length).toBeLessThan(5);
  await until(() => heartbeats.some(({ ages }) => ages[0] - ages[1] >= 1000)).toBe(true);
});

test("pages that are rendered one after another share the time that costly views may take", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  spyOnView("mirror").mockImplementation(() => (vi.advanceTimersByTime(1000), {}));
  const hub = new Hub((await served()).engine);
  const isAnswered = (query) => hub.firstAnswer(`mirror?${MIRROR}${query}`) !== undefined;
  expect(["&caller=test/frontend", "&caller=test/other", ""].map(isAnswered)).toEqual([true, false, true]);
  vi.advanceTimersByTime(2000);
  expect(isAnswered("&caller=test/other")).toBe(true);
});

test("a mirror is sent before its timeline is made, whichever was asked for first", async () => {
  const { url, engine, responses } = await served();
  const writes = [];
  vi.spyOn(engine.history, "timelineOf").mockImplementation(function* () {
    writes.push(responses[0].socket.bytesWritten);
    yield;
    return null;
  });
  const { answers } = await openStream(url, [`timeline?${MIRROR}`, `mirror?${MIRROR}`]);
  await until(() => answers[`timeline?${MIRROR}`]).toBeDefined();
  expect(writes[0]).toBeGreaterThan(JSON.stringify(answers[`mirror?${MIRROR}`]).length);
});

/** Each moment changes a megabyte, which soon fills the buffers of a socket that is not read. */
async function withStalledReader(limits) {
  spyOnView("search").mockImplementation(({ report }) => ({ at: report.takenAt, bulk: report.takenAt.repeat(40_000) }));
  const server = await served(undefined, limits);
  const stalled = await openStream(server.url, ["search"]);
  stalled.response.on("error", () => undefined).pause();
  const other = await openStream(server.url, ["search"]);
  const step = async () => {
    const { takenAt } = server.change();
    await until(() => other.answers.search?.view.at >= takenAt).toBe(true);
  };
  const [held] = server.responses;
  // Only a write that stays unfinished shows that the kernel's buffers are full too.
  for (let full = 0; full < 3 && !held.destroyed; full = held.writableNeedDrain ? full + 1 : 0) await step();
  return { stalled, other, step, held };
}

test("a reader that stops reading has nothing queued for it, delays nobody, and then catches up", async () => {
  const { stalled, other, step, held } = await withStalledReader({ stalledMs: Infinity });
  for (let round = 0; round < 8; round++) await step();
  expect(held.writableLength).toBeLessThan(2 * 2 ** 20);
  stalled.response.resume();
  await until(() => stalled.answers.search?.view.bulk === other.answers.search.view.bulk).toBe(true);
  expect(stalled.updates.length).toBeLessThanOrEqual(other.updates.length - 7);
});

test("a reader that stays stalled is dropped", async () => {
  const { step, held } = await withStalledReader({ stalledMs: 2000 });
  await until(() => held.destroyed).toBe(true);
  await step();
});

test("a poll ends by itself, and one that names what it holds gets only a patch", async () => {
  const { url, engine, change } = await served();
  const first = await openStream(url, ["mirrors"], { isPoll: true });
  await once(first.response, "end");
  const again = () => openStream(url, first.updates, { isPoll: true, held: first.answers });
  const quiet = await again();
  await once(quiet.response, "end");
  expect([quiet.updates.length, quiet.heartbeats.length]).toEqual([0, 1]);
  change(snapshotOfPair(nodePortReport()));
  await until(async () => {
    const { response, answers, updates } = await again();
    await once(response, "end");
    return [updates.map(({ patch }) => Object.keys(patch)), JSON.stringify(answers.mirrors)];
  }).toEqual([[["fields"]], wholeOf(engine, "mirrors")]);
});

test("streams and views are bounded, places are freed, and the engine is let go with the last", async () => {
  const { url, engine } = await served(undefined, { streams: 2, views: 2, lifeMs: 4000 });
  const stopped = vi.fn();
  const onMoment = engine.onMoment.bind(engine);
  engine.onMoment = (listener) => stopped.mockImplementation(onMoment(listener));
  const statusOf = async (...keys) => (await openStream(url, keys)).response.statusCode;
  expect(await statusOf("overview", "mirrors", "search")).toBe(503);
  const statuses = [await statusOf("overview"), await statusOf("overview"), await statusOf("overview")];
  expect(statuses).toEqual([200, 200, 503]);
  await until(() => stopped.mock.calls.length).toBe(1);
  expect(await statusOf("mirrors", "search")).toBe(200);
  expect([await statusOf(), await statusOf(...Array(13).fill("mirrors")), await statusOf("constructor")]).toEqual([
    400, 400, 404,
  ]);
});

test("a view that cannot be made says why, and the others go on", async () => {
  spyOnView("search").mockImplementation(() => {
    throw new Error("oops");
  });
  const { url } = await served();
  const { answers } = await openStream(url, ["search", "mirrors?at=noon", "mirrors"]);
  await until(() => answers).toMatchObject({
    search: { gone: expect.stringContaining("a bug in mirrorpath: oops") },
    "mirrors?at=noon": { gone: expect.stringContaining("not a time") },
    mirrors: { view: { total: 1 } },
  });
});
