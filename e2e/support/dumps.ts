import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import type { SampleCluster } from "@/lib/scenarios/cluster";

export function dumpText({ objects }: SampleCluster): string {
  return dump({ apiVersion: "v1", items: objects, kind: "List" }, { skipInvalid: true, noRefs: true });
}

/** Saves clusters as kubectl would, and gives the flags that read them. */
export function dumpFlags(folder: string, ...clusters: SampleCluster[]): string[] {
  return clusters.flatMap((cluster, index) => {
    const path = join(folder, `dump-${index}.yaml`);
    writeFileSync(path, dumpText(cluster));
    return ["--from", `${cluster.name}=${path}`];
  });
}
