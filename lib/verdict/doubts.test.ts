import { expect, test } from "vitest";
import { probedSnapshot, SAMPLE_TIME } from "@/e2e/scenarios/edits";
import { flatPair, nodePortPair } from "@/e2e/scenarios/pairs";
import { refusing } from "@/e2e/scenarios/refusals";
import { markedLanes } from "../display/lanes";
import { reportMarkdown } from "../formats/markdown-report";
import { edgesOf, runsOf } from "../layout/path-parts";
import { diagnose } from "./diagnose";

const mirrorOf = (snapshot) => diagnose(snapshot).mirrors[0];

function requested(snapshot) {
  const target = { type: "request", cluster: "west", host: "podinfo-east", port: 9898, mirror: "test/podinfo-east" };
  return { ...snapshot, probes: [...snapshot.probes, { ...snapshot.probes[0], target }] };
}

function savedAgo(minutes) {
  const snapshot = probedSnapshot(nodePortPair());
  const savedAt = new Date(Date.parse(SAMPLE_TIME) - minutes * 60_000).toISOString();
  return { ...snapshot, clusters: snapshot.clusters.with(1, { ...snapshot.clusters[1], source: "dump", savedAt }) };
}

test("a handshake is not enough while a kind that could show a fault is refused, and a real request is", () => {
  const snapshot = refusing(probedSnapshot(nodePortPair()), "east", "ConfigMap");
  const { mirrors, links, headline } = diagnose(snapshot);
  expect(mirrors[0]).toMatchObject({ status: "untested", confirmedBy: null, confirmedTo: "gateway" });
  expect(mirrors[0].reason).toMatch(/reached the gateway\. Some rules .* in `east`: configmaps may not be listed/);
  expect([links[0].lanes.traffic.status, links[0].trafficStatus, headline.status]).toEqual([
    "working",
    "untested",
    "untested",
  ]);
  expect(mirrorOf(requested(snapshot))).toMatchObject({
    status: "working",
    confirmedBy: "request",
    confirmedTo: "pods",
  });
});

test("nor does a dead probe lane make such traffic look confirmed", () => {
  const snapshot = refusing(probedSnapshot(nodePortPair(), { 31501: "refused" }), "east", "ConfigMap");
  expect(mirrorOf(snapshot)).toMatchObject({ status: "degraded", trafficStatus: "untested" });
});

test.each([
  ["west", "Secret"],
  ["west", "Lease"],
  ["east", "Secret"],
  ["east", "Ingress"],
])("refusing %s's %s casts no doubt on a mirror behind a gateway", (cluster, kind) => {
  const snapshot = refusing(probedSnapshot(nodePortPair()), cluster, kind);
  expect(mirrorOf(snapshot)).toMatchObject({ status: "working", confirmedBy: "handshake", confirmedTo: "gateway" });
});

test("on a flat network it does, even if only the control plane's Secrets are refused", () => {
  const snapshot = probedSnapshot(flatPair());
  expect(mirrorOf(refusing(snapshot, "west", "Secret")).status).toBe("untested");
  const { mirrors, notEvaluated } = diagnose(snapshot);
  expect(mirrors[0]).toMatchObject({ status: "untested", confirmedTo: "pods" });
  expect(notEvaluated).toContainEqual(
    expect.objectContaining({
      permission: "get, list and watch secrets in linkerd",
      codes: ["discovery-secret-invalid"],
    }),
  );
});

test("a file beside a live cluster confirms nothing once it is over ten minutes old, and is dated", () => {
  expect(mirrorOf(savedAgo(10)).status).toBe("working");
  const report = diagnose(savedAgo(11));
  expect(report.mirrors[0]).toMatchObject({
    status: "untested",
    reason: expect.stringContaining("2026-09-01 11:49:00 UTC"),
  });
  expect(report.clusters.map(({ isOldFile }) => isOldFile)).toEqual([false, true]);
  expect(reportMarkdown(report, "")).toContain("`east` is from a file saved 11 min earlier");
});

test("the edges are marked as far as the proof reaches", () => {
  const unconfirmed = (snapshot) => {
    const { links, mirrors } = diagnose(snapshot);
    const edges = edgesOf(runsOf(markedLanes(links[0], mirrors[0], [])[0]));
    return edges.filter(({ isConfirmed }) => !isConfirmed).map(({ to }) => to.hop.id);
  };
  const snapshot = probedSnapshot(nodePortPair());
  expect(unconfirmed(snapshot)).toEqual(["service", "pods"]);
  expect(unconfirmed(requested(snapshot))).toEqual([]);
  expect(unconfirmed({ ...snapshot, probes: [] })).toHaveLength(6);
});
