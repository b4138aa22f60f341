// Tells a trouble that has just begun from one that has only just come into view.
import type { Trouble } from "@/lib/incidents/troubles";
import { ALL_KINDS } from "@/lib/model/kinds";
import type { ClusterReport, Report } from "@/lib/model/report";

/** What is read again is probed within this time. */
const CATCHING_UP_MS = 15_000;

function isReadAnew({ reads }: ClusterReport, before: ClusterReport | undefined): boolean {
  return ALL_KINDS.some(
    (kind) => reads[kind] === "read" && !["read", "not-served"].includes(before?.reads[kind] ?? ""),
  );
}

export class Sight {
  private clusters: Report["clusters"] = [];
  private readonly regainedAt = new Map<string, number>();
  private at = 0;
  private isFirst = true;

  /** `isFirst`: nothing was watching just before. */
  follow({ clusters, takenAt }: Report, isFirst: boolean): void {
    [this.at, this.isFirst] = [Date.parse(takenAt), isFirst];
    if (isFirst) this.regainedAt.clear();
    for (const cluster of isFirst ? [] : clusters) {
      const before = this.clusters.find(({ name }) => name === cluster.name);
      if (isReadAnew(cluster, before)) this.regainedAt.set(cluster.name, this.at);
    }
    this.clusters = clusters;
  }

  /** Whether it would have shown, had it been there a moment ago. */
  wouldHaveSeen({ cluster, links }: Trouble): boolean {
    const names = [cluster, ...links.flatMap(({ target }) => target.cluster ?? [])];
    return !this.isFirst && names.every((name) => this.at - (this.regainedAt.get(name) ?? 0) > CATCHING_UP_MS);
  }
}
