// What one more diagnosis costs after a change, which is what the caches in lib/ are for. No server takes part.
import { setImmediate } from "node:timers/promises";
import { planProbes } from "@/lib/evidence/plan";
import { clusterFromObjects } from "@/lib/ingest/dump";
import { ingest } from "@/lib/ingest/ingest";
import type { ClusterObject, Kind } from "@/lib/model/objects";
import { snapshotOf, type Snapshot } from "@/lib/model/snapshot";
import { diagnose } from "@/lib/verdict/diagnose";
import { optimiseOnlyHotCode } from "@/server/v8-tuning";
import { Fleet, type Shape } from "../fleet";
import type { Row } from "../rows";

const [WARM_UP_ROUNDS, ROUNDS] = [15, 40];
/** About as many as change between two diagnoses under the benchmark's churn. */
const PODS_PER_ROUND = 15;
const NOW = "2026-09-01T12:00:00.000Z";

type Change = (snapshot: Snapshot, round: number) => Snapshot;

function probed(snapshot: Snapshot, latencyMs: number): Snapshot {
  const result = {
    outcome: "passed" as const,
    detail: "",
    latencyMs,
    at: NOW,
    origin: { inside: true, label: "a pod" },
  };
  return { ...snapshot, probes: planProbes(snapshot).probes.map(({ target }) => ({ ...result, target })) };
}

/** Relabels some objects of the calling cluster's teams, and others in the next round. */
function relabelling(kind: Kind, count: number): Change {
  return (snapshot, round) => {
    const [caller] = snapshot.clusters;
    const all = caller.objects.filter((one) => one.kind === kind && one.metadata.namespace.startsWith("team-"));
    const start = (round * count) % all.length;
    const chosen = new Set(all.slice(start, start + count));
    const relabelled = ({ metadata, ...rest }: ClusterObject): ClusterObject =>
      ingest({ ...rest, metadata: { ...metadata, labels: { ...metadata.labels, round: String(round) } } })!;
    const objects = caller.objects.map((one) => (chosen.has(one) ? relabelled(one) : one));
    return { ...snapshot, clusters: snapshot.clusters.with(0, { ...caller, objects }) };
  };
}

const CHANGES: [what: string, Change][] = [
  [`${PODS_PER_ROUND} pods change`, relabelling("Pod", PODS_PER_ROUND)],
  ["a mirror changes", relabelling("Service", 1)],
  ["every probe has a new result", probed],
];

export async function measureRediagnosis(shape: Shape): Promise<Row[]> {
  optimiseOnlyHotCode();
  const clusters = new Fleet(shape).clusters.map(({ name, objects }) => clusterFromObjects(name, objects));
  let snapshot = probed(
    snapshotOf(
      clusters.map((one) => ({ ...one, source: "live" })),
      NOW,
    ),
    1,
  );
  const rows: Row[] = [];
  for (const [what, change] of CHANGES) {
    let microseconds = 0;
    for (let round = 0; round < WARM_UP_ROUNDS + ROUNDS; round++) {
      // Weak references are let go only between turns of the event loop.
      await setImmediate();
      snapshot = change(snapshot, round);
      const before = process.cpuUsage();
      const { headline } = diagnose(snapshot);
      const { user, system } = process.cpuUsage(before);
      if (headline.status !== "working") throw new Error(`The fleet should be healthy: ${headline.text}`);
      if (round >= WARM_UP_ROUNDS) microseconds += user + system;
    }
    rows.push({
      measure: `Processor time of a diagnosis after ${what}`,
      figure: `${Math.round(microseconds / ROUNDS / 1000)} ms`,
    });
  }
  return rows;
}
