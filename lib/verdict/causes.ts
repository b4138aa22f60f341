import type { ClusterReport, Finding, MirrorReport, Report } from "../model/report";

export interface Cause {
  finding: Finding;
  mirrors: MirrorReport[];
}

export const SEVERITY_RANK = { error: 0, warning: 1, info: 2 };

/** Findings with the mirrors that point to them: the most severe first, then those that stop the most real calls, then the widest. */
export function rankedCauses({ findings, mirrors }: Pick<Report, "findings" | "mirrors">): Cause[] {
  const causes = new Map(findings.map((finding): [string, Cause] => [finding.id, { finding, mirrors: [] }]));
  for (const mirror of mirrors) for (const id of mirror.findings) causes.get(id)?.mirrors.push(mirror);
  return [...causes.values()].sort(
    (a, b) =>
      SEVERITY_RANK[a.finding.severity] - SEVERITY_RANK[b.finding.severity] ||
      (b.finding.failingCallsPerSecond ?? 0) - (a.finding.failingCallsPerSecond ?? 0) ||
      b.mirrors.length - a.mirrors.length,
  );
}

export function isUnreadable({ state }: ClusterReport): boolean {
  return state === "unreachable" || state === "unauthorized" || state === "forbidden";
}

export function hasNoCurrentData(cluster: ClusterReport): boolean {
  return isUnreadable(cluster) || cluster.state === "stale" || cluster.state === "loading";
}
