import { expect, onTestFinished, test, vi } from "vitest";
import { editLink, probedSnapshot } from "@/lib/scenarios/edits";
import { deployment } from "@/lib/scenarios/manifest";
import { nodePortPair } from "@/lib/scenarios/pairs";
import { ProbeScheduler } from "./scheduler";

const LABELS = { "app.kubernetes.io/name": "mirrorpath-prober" };

/** In `pod` mode nothing is dialled from this process, so a recording `callPod` sees every probe. */
function scheduled(namespace, callPod) {
  const pair = editLink(nodePortPair(), {
    gatewayAddress: Array.from({ length: 30 }, (_, index) => `192.0.2.${index + 1}`).join(","),
  });
  pair.source
    .add(deployment(namespace, "prober", { name: "prober", image: "node" }, { labels: LABELS, meshed: false }))
    .settle();
  const scheduler = new ProbeScheduler({ callPod }, { probes: "pod", proberNamespace: "mirrorpath" });
  scheduler.plan(probedSnapshot(pair));
  return scheduler;
}

test("at most 16 probes run at once, their results appear together, and none is repeated before it is due", async () => {
  const counts = { running: 0, most: 0, all: 0, published: 0 };
  const scheduler = scheduled("mirrorpath", async () => {
    counts.all++;
    counts.most = Math.max(counts.most, ++counts.running);
    await new Promise((resolve) => setImmediate(resolve));
    counts.running--;
    counts.published += scheduler.results.length;
    return '{"outcome":"passed","detail":""}';
  });
  await Promise.all([scheduler.runDue(), scheduler.runDue()]);
  await scheduler.runDue();
  expect(counts).toEqual({ running: 0, most: 16, all: 63, published: 0 });
  expect(scheduler.results).toHaveLength(63);
});

test("probes that only locate a fault rest while all is well, and run in the round in which one shows", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  let [outcome, throughMirror] = ["passed", 0];
  const scheduler = scheduled("mirrorpath", async (_cluster, _pod, { body }) => {
    if (body.port === 9898) throughMirror++;
    return JSON.stringify({ outcome, detail: "" });
  });
  const roundAfter = async (seconds) => {
    vi.setSystemTime(Date.now() + seconds * 1000);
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
