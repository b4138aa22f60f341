import { expect, test } from "vitest";
import { readWhole, snapshotOfPair } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import type { ClusterSnapshot, Snapshot } from "../model/snapshot";
import { diagnose } from "./diagnose";
import { gapsBesideNotices } from "./gap-lines";

const REFUSAL = 'services is forbidden: User "oidc:o\'neil" cannot list resource "services"';

function live(snapshot: Snapshot, change: (cluster: ClusterSnapshot) => Partial<ClusterSnapshot> = () => ({})) {
  const clusters = snapshot.clusters.map((cluster) => ({
    ...cluster,
    source: "live" as const,
    access: { context: cluster.name },
    ...change(cluster),
  }));
  return diagnose({ ...snapshot, clusters });
}

const allReads = (cluster, read) => Object.fromEntries(Object.keys(cluster.reads).map((kind) => [kind, read]));
const callerOnly = (snapshot: Snapshot): Snapshot => ({ ...snapshot, clusters: snapshot.clusters.slice(0, 1) });

test("a target that refuses everything gets one ClusterRole for the refused user, and no list of rights", () => {
  const report = live(readWhole(nodePortPair()), (cluster) =>
    cluster.name === "east" ? { objects: [], reads: allReads(cluster, { state: "forbidden", message: REFUSAL }) } : {},
  );
  expect(report.headline.text).toBe("Not allowed to read east. The status of 1 mirror is unknown.");
  expect(report.clusters[1].notice.command).toBe(
    String.raw`mirrorpath rbac --user 'oidc:o'\''neil' > mirrorpath-rbac.yaml`,
  );
  expect(gapsBesideNotices(report)).toEqual([]);
});

test.each([
  ["forbidden", "Not allowed to read `west`"],
  ["unauthorized", "Cannot sign in to `west`"],
  [undefined, "Cannot connect to `west`"],
])("a cluster that is stale because it is %s says so", (failure, title) => {
  const report = live(readWhole(nodePortPair()), ({ name, reads }) =>
    name === "west" ? { reads: { ...reads, Link: { state: "stale" }, Pod: { state: "stale", failure } } } : {},
  );
  expect([report.clusters[0].state, report.headline.title]).toEqual(["stale", title]);
});

test("the mirrors of a deleted Link lead, with no advice to look elsewhere", () => {
  const pair = nodePortPair();
  pair.source.remove("Link");
  const { headline, clusters, findings } = live(readWhole(pair));
  expect(headline.cause).toContain(findings.find(({ code }) => code === "mirror-orphaned").summary);
  expect(clusters.map(({ notice }) => notice)).toEqual([null, null]);
});

test("a target that is not read gets a command that suits how the calling cluster is read", () => {
  const snapshot = callerOnly(snapshotOfPair(nodePortPair()));
  const commandOf = (report) => report.clusters[0].targetNotice.command;
  expect(commandOf(diagnose(snapshot))).toMatch(/^kubectl --context east get \S+ -A -o yaml > \.\/east\.yaml$/);
  expect(commandOf(live(snapshot))).toBe("mirrorpath diagnose --context west --target east=east");
  expect(commandOf(live(snapshot, () => ({ access: { context: "west", isInPod: true } })))).toMatch(
    /^mirrorpath kubeconfig account /,
  );
  expect(commandOf(live(snapshot, () => ({ access: undefined })))).toBe(
    "mirrorpath snapshot --context west --target east=east > with-targets.json",
  );
  expect(live(snapshot).headline.text).toBe("1 of 1 mirror unknown. The target east is not read.");
});

test("a calling cluster that cannot be read leaves its target without advice", () => {
  const { clusters } = live(readWhole(nodePortPair()), (cluster) =>
    cluster.name === "west" ? { objects: [], reads: allReads(cluster, { state: "forbidden", message: REFUSAL }) } : {},
  );
  expect(clusters.map(({ notice }) => notice?.title)).toEqual(["Not allowed to read `west`", undefined]);
});
