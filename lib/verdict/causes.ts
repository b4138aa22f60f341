import { memoize } from "../memo";
import type { ClusterReport, Finding, MirrorReport, Report } from "../model/report";
import { isDown } from "./end-to-end";

export interface Cause {
  finding: Finding;
  mirrors: MirrorReport[];
}

export const SEVERITY_RANK = { error: 0, warning: 1, info: 2 };

/**
 * Orders findings by severity. Among warnings, one that degrades a mirror comes first, then one on a lane that is
 * down, and an acknowledged one last.
 */
export function worstFirstIn({
  links,
  mirrors,
}: Pick<Report, "links" | "mirrors">): (a: Finding, b: Finding) => number {
  const degrading = new Set<string | null>();
  for (const { cause } of mirrors) degrading.add(cause);
  const down = links.filter(({ lanes }) => Object.values(lanes).some(isDown));
  const harmOf = memoize(({ id, severity, edges, acknowledged }: Finding): number => {
    if (severity !== "warning") return 0;
    if (degrading.has(id)) return 3;
    if (down.some(({ findings, lanes }) => edges.some(({ lane }) => isDown(lanes[lane])) && findings.includes(id)))
      return 2;
    return acknowledged ? 0 : 1;
  });
  return (a, b) => SEVERITY_RANK[a.severity] - SEVERITY_RANK[b.severity] || harmOf(b) - harmOf(a);
}

/** Findings with the mirrors that point to them: the worst first, then those that stop the most real calls, then the widest. */
export function rankedCauses(parts: Pick<Report, "findings" | "links" | "mirrors">): Cause[] {
  const { findings, mirrors } = parts;
  if (findings.length === 0) return [];
  const causes = new Map(findings.map((finding): [string, Cause] => [finding.id, { finding, mirrors: [] }]));
  for (const mirror of mirrors) for (const id of mirror.findings) causes.get(id)?.mirrors.push(mirror);
  const worstFirst = worstFirstIn(parts);
  return [...causes.values()].sort(
    (a, b) =>
      worstFirst(a.finding, b.finding) ||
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
