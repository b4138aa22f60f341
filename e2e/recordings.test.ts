// Holds today's rules against what real Linkerd did. `npm run test:mesh` makes the recordings.
import { describe, expect, test } from "vitest";
import { RULES } from "@/lib/rules";
import { diagnose } from "@/lib/verdict/diagnose";
import { DEMO_RECORDINGS, demoSnapshot } from "@/server/sources/demo";
import { replay, replays, statusOf, withoutProbes, withoutTraffic } from "./mesh/replay";
import { passesAtTimes } from "./mesh/truth";
import { verdictOf } from "./scenarios/edits";

/** A pod can listen on a port that it does not declare, so only real calls prove these faults. */
const ONLY_SUSPECTED = ["opaque-wrong-port", "nothing-listens-old"];
const TRAFFIC_CODES = RULES.filter(({ scope }) => scope === "traffic").map(({ code }) => code);

// e2e/recorded-load.test.ts judges the traffic. Here the objects and the probes must be right without it.
describe.each(replays())("$name", ({ name, snapshot: whole, truth }) => {
  const snapshot = withoutTraffic(whole);
  const isSeenOnlyInCalls =
    ONLY_SUSPECTED.includes(name) || truth.fault.codes.some((code) => TRAFFIC_CODES.includes(code));

  test("each verdict matches the real request", () => {
    for (const request of truth.requests) {
      const status = statusOf(replay(isSeenOnlyInCalls ? whole : snapshot, request.caller), request);
      const allowed = request.ok ? ["working", "untested", "degraded"] : ["failing"];
      expect(passesAtTimes(request) ? ["degraded"] : allowed, JSON.stringify(request)).toContain(status);
    }
  });

  test("a mirror whose requests pass is degraded only by a dead probe lane or a dead member", () => {
    for (const request of truth.requests.filter(({ detail }) => detail === "200")) {
      const isExcused =
        truth.gatewayAlive === false || (request.mirror.endsWith("-federated") && truth.fault.codes.length > 0);
      if (!isExcused) expect(statusOf(replay(snapshot, request.caller), request)).not.toBe("degraded");
    }
  });

  test("the findings name the fault that was put in, and no other", () => {
    const codesFor = (caller?: string) =>
      [snapshot, whole].flatMap((one) => replay(one, caller).findings.map(({ code }) => code));
    const named = [undefined, ...truth.requests.map(({ caller }) => caller)].flatMap(codesFor);
    expect(named).toEqual(expect.arrayContaining(truth.fault.codes));
    expect(truth.fault.codes).toEqual(expect.arrayContaining(codesFor()));
  });

  test("every rule runs, but for kinds that the recording never asked for", () => {
    const wasAsked = ({ cluster, kind }) =>
      kind === null || kind in snapshot.clusters.find(({ name }) => name === cluster).reads;
    expect(replay(snapshot).notEvaluated.filter(wasAsked)).toEqual([]);
  });

  test("with nothing measured, it may know less, and claims nothing false", () => {
    const unmeasured = withoutProbes(snapshot);
    for (const request of truth.requests) {
      const status = statusOf(replay(unmeasured, request.caller), request);
      expect(request.ok ? ["failing", "working"] : ["working"]).not.toContain(status);
    }
  });

  test("the headline is green only with no failing lane and no warning, and otherwise names a cause", () => {
    const { headline, findings, links } = replay(whole);
    const faults = findings.filter(({ severity }) => severity !== "info");
    const lanes = links.flatMap((link) => Object.values(link.lanes).map((lane) => lane?.status));
    if (faults.length > 0 || lanes.includes("failing")) expect(headline.status).not.toBe("working");
    const namesCause = faults.some(({ summary }) => headline.cause?.includes(summary));
    // A warning leads too, where nothing is confirmed.
    expect(namesCause, headline.text).toBe(faults.length > 0);
  });

  test("it holds no secret", () => {
    expect(JSON.stringify([whole, truth])).not.toMatch(/PRIVATE KEY|eyJ[\w-]{20}|lab-admin|lab-tunnel-token/);
  });
});

test("the demo says of its recordings what each says alone", () => {
  const alone = replays()
    .filter(({ name }) => DEMO_RECORDINGS.includes(name))
    .flatMap(({ snapshot }) => verdictOf(diagnose(snapshot)));
  expect(verdictOf(diagnose(demoSnapshot("."))).sort()).toEqual(alone.sort());
});
