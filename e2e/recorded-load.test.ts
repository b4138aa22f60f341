// Holds what the proxies counted against what the callers' own clients saw, on real Linkerd.
import { describe, expect, test } from "vitest";
import { groupBy, sumOf } from "@/lib/collections";
import { replay, replays, withoutFarSide, withoutProbes } from "./mesh/replay";

const loaded = replays().filter(({ truth }) => truth.load);

/** The edge into which calls stop, where no rule reads the cause from the objects. */
const EDGES = {
  "route-policy": "pods",
  "one-bad-pod": "pods",
  "tunnel-lossy": "gateway",
  "destination-stale": "service",
  "nothing-listens": "pods",
  "opaque-wrong-port": "pods",
  "grpc-wrong-port": "pods",
  "gateway-policy": "gateway",
  "caller-roots-stale": "gateway",
  "inlets-report": "gateway",
  "nodeport-report": "mirror",
  "flat-unrouted": "pods",
};

function statusBy(loads) {
  const failed = sumOf(loads, (load) => (load.blame ? 0 : load.failed));
  return failed === 0 ? "working" : failed === sumOf(loads, (load) => load.sent) ? "failing" : "degraded";
}

function mirrorIn({ clusters, mirrors }, name) {
  return mirrors.find((mirror) => mirror.cluster === clusters[0].name && `${mirror.namespace}/${mirror.name}` === name);
}

test("there are enough of them, and each edge above is that of one", () => {
  expect(loaded.length).toBeGreaterThanOrEqual(15);
  expect(loaded.map(({ name }) => name)).toEqual(expect.arrayContaining(Object.keys(EDGES)));
});

describe.each(loaded)("$name", ({ name, snapshot, truth }) => {
  const byMirror = [...groupBy(truth.load, ({ mirror }) => mirror)];
  const isCurrent = !truth.linkerd.startsWith("stable");
  const [unprobed, near] = [withoutProbes(snapshot), withoutFarSide(withoutProbes(snapshot))];

  test("its callers are found, with its probes and its far side removed", () => {
    for (const [mirror, loads] of byMirror) {
      const callers = mirrorIn(replay(near), mirror).callers.map((caller) => `${caller.namespace}/${caller.name}`);
      expect(callers.sort()).toEqual(loads.map(({ caller }) => caller).sort());
    }
  });

  test.runIf(isCurrent)("so is its status, and the share that fails", () => {
    for (const [mirror, loads] of byMirror) {
      const { trafficStatus, calls } = mirrorIn(replay(near), mirror);
      expect(trafficStatus, mirror).toBe(statusBy(loads));
      const seen = sumOf(loads, ({ failed }) => failed) / sumOf(loads, ({ sent }) => sent);
      expect(Math.abs(calls.failedRatio + calls.applicationErrorRatio + calls.unclearRatio - seen)).toBeLessThan(0.2);
    }
  });

  test("however much is removed, failing calls are never green, and the application's errors never an error", () => {
    for (const report of [snapshot, unprobed, near].map((one) => replay(one))) {
      for (const [mirror, loads] of byMirror) {
        const wrong = statusBy(loads) === "working" ? ["failing", "degraded"] : ["working", "untested"];
        expect(wrong, mirror).not.toContain(mirrorIn(report, mirror).trafficStatus);
      }
      if (truth.fault.codes.length === 0)
        expect(report.findings.filter(({ severity }) => severity !== "info")).toEqual([]);
    }
  });

  test("with the far side, the calls that fail are the evidence of the fault that was put in", () => {
    const report = replay(snapshot);
    for (const [mirror] of byMirror.filter(([, loads]) => isCurrent && statusBy(loads) !== "working")) {
      const codes = mirrorIn(report, mirror).calls.stops.map(({ finding }) => finding.split(":")[0]);
      expect(codes).not.toEqual([]);
      expect(truth.fault.codes).toEqual(expect.arrayContaining(codes));
    }
  });

  test.runIf(name in EDGES)("and they stop on the right edge, with no probe", () => {
    const report = replay(unprobed);
    const stops = byMirror.flatMap(([mirror]) => mirrorIn(report, mirror).calls.stops.map(({ into }) => into));
    expect([...new Set(stops)]).toEqual([EDGES[name]]);
  });
});
