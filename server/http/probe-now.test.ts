import { expect, test } from "vitest";
import { probedSnapshot } from "@/e2e/scenarios/edits";
import { deployment } from "@/e2e/scenarios/manifest";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { REQUEST_ANNOTATION } from "@/lib/model/annotations";
import { Engine } from "../engine";
import { PROBER_LABELS } from "../probes/prober-protocol";
import { fixedSource } from "../source";
import { probeNow } from "./probe-now";

const MIRROR = { cluster: "west", namespace: "test", name: "podinfo-east" };
const LINK = { link: "west/linkerd-multicluster/east" };

/** In `pod` mode nothing is dialled from this process, so a recording `callPod` sees every probe. */
function engineWith({ isLive = true, probes = "pod" } = {}) {
  const pair = nodePortPair();
  for (const meshed of [true, false]) {
    const container = { name: "prober", image: "node" };
    pair.source.add(deployment("mirrorpath", `prober-${meshed}`, container, { labels: PROBER_LABELS, meshed }));
  }
  pair.source.settle();
  pair.source.find("Service", "podinfo-east").metadata.annotations = { [REQUEST_ANNOTATION]: "GET /healthz" };
  const dialled = [];
  const callPod = async (_cluster, _pod, { body }) => dialled.push(body) && '{"outcome":"passed","detail":""}';
  const source = { ...fixedSource(probedSnapshot(pair)), isLive, callPod };
  const engine = new Engine(source, { probes, proberNamespace: "mirrorpath", prometheus: [] }, () => undefined);
  return { engine, dialled };
}

test.each([MIRROR, LINK])("%j runs all the Link's probes again, and no request to an application", async (query) => {
  const { engine, dialled } = engineWith();
  await engine.once();
  const planned = dialled.splice(0).filter((target) => target?.type);
  expect(planned.map(({ type }) => type)).toContain("request");
  const response = await probeNow(engine, { ...query, host: "192.0.2.1", port: "22" });
  const others = planned.filter(({ type }) => type !== "request");
  // The first round repeats its handshake.
  expect(dialled).toEqual([...new Set(others)]);
  expect(await response.json()).toMatchObject({ passed: engine.report().links[0].probes.length, failed: 0 });
});

test("of two viewers at once one is told to wait, whichever way each names the Link", async () => {
  const { engine } = engineWith();
  await engine.once();
  const [first, second] = await Promise.all([probeNow(engine, LINK), probeNow(engine, MIRROR)]);
  expect([first.status, second.status, second.headers.get("Retry-After")]).toEqual([200, 429, "10"]);
});

test.each([
  [{ isLive: false }, LINK, 409, "saved data"],
  [{ probes: "off" }, LINK, 409, "Probing is off"],
  [{}, { link: "nowhere" }, 404, "no such Link"],
  [{}, LINK, 409, "No probe is planned"],
])("with %j, %j is answered by %i: %s", async (options, query, status, words) => {
  const { engine, dialled } = engineWith(options);
  const response = await probeNow(engine, query);
  expect([response.status, await response.text(), dialled]).toEqual([status, expect.stringContaining(words), []]);
});
