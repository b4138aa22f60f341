// The demo: recordings of real Linkerd, shown side by side as if they were six clusters of one fleet.
import { join } from "node:path";
import { snapshotOf, type Snapshot } from "@/lib/model/snapshot";
import { readSnapshot } from "./snapshot-file";

/** Two public reports of broken Links, and a healthy pair to compare them with. Each has cluster names of its own. */
export const DEMO_RECORDINGS = ["inlets-report", "nodeport-report", "healthy-loadbalancer"];

export function demoSnapshot(packageRoot: string): Snapshot {
  const recorded = DEMO_RECORDINGS.map((name) => readSnapshot(join(packageRoot, "demo", `${name}.json`)));
  const takenAt = recorded.map((one) => one.takenAt).reduce((a, b) => (a > b ? a : b));
  // A measurement counts only while it is fresh, so each keeps the age that it had in its own recording.
  const shifted = <T extends { at: string }>(pick: (snapshot: Snapshot) => readonly T[]): T[] =>
    recorded.flatMap((snapshot) =>
      pick(snapshot).map((item) => {
        const age = Date.parse(snapshot.takenAt) - Date.parse(item.at);
        return { ...item, at: new Date(Date.parse(takenAt) - age).toISOString() };
      }),
    );
  const clusters = recorded.flatMap((one) => one.clusters).map((cluster) => ({ ...cluster, source: "demo" as const }));
  // The recorded clusters all have the same addresses, so only its name tells a Link's target.
  const targets = Object.fromEntries(clusters.map(({ name }) => [name, name]));
  return {
    ...snapshotOf(clusters, takenAt, { targets }),
    probes: shifted(({ probes }) => probes),
    beliefs: shifted(({ beliefs }) => beliefs),
    proxies: shifted(({ proxies }) => proxies),
    trafficReads: shifted(({ trafficReads }) => trafficReads),
  };
}
