// What makes `diagnose` exit 1.
import { InvalidArgumentError } from "commander";
import { unique } from "@/lib/collections";
import { hasNoCurrentData, SEVERITY_RANK } from "@/lib/verdict/causes";
import { STATUSES, type Report, type Severity } from "@/lib/model/report";
import { listed, plural } from "@/lib/text";

const SEVERITIES = ["error", "warning", "info"] as const;
const DOUBTS = ["degraded", "unknown", "untested"] as const;
export const FAIL_LEVELS = [...SEVERITIES, ...DOUBTS, "never"] as const;

export type FailLevel = (typeof FAIL_LEVELS)[number];

export function parseFailOn(value: string, earlier: FailLevel[]): FailLevel[] {
  const given = value.split(",").map((word) => {
    const level = FAIL_LEVELS.find((one) => one === word.trim());
    if (!level) throw new InvalidArgumentError(`Choose among ${listed(FAIL_LEVELS, FAIL_LEVELS.length)}.`);
    return level;
  });
  const levels = unique([...earlier, ...given]);
  if (levels.includes("never") && levels.length > 1) throw new InvalidArgumentError("Give never alone.");
  return levels;
}

function byFindings({ findings }: Report, severity: Severity): string[] {
  const count = findings.filter((finding) => finding.severity === severity && !finding.acknowledged).length;
  return count > 0
    ? [`${plural(count, severity === "info" ? "note" : severity)} ${count === 1 ? "was" : "were"} found`]
    : [];
}

function byStatus({ mirrors, findings }: Report, status: (typeof DOUBTS)[number]): string[] {
  const excused = new Set(findings.filter((one) => one.acknowledged || one.severity === "info").map(({ id }) => id));
  // Acknowledging accepts a known fault. It makes nothing known that was not.
  const isAccepted = (ids: readonly string[]): boolean =>
    status === "degraded" &&
    ids.every((id) => excused.has(id)) &&
    findings.some(({ id, acknowledged }) => acknowledged && ids.includes(id));
  const count = mirrors.filter((mirror) => mirror.status === status && !isAccepted(mirror.findings)).length;
  return count > 0 ? [`${plural(count, "mirror is", "mirrors are")} ${status}`] : [];
}

function byGaps({ clusters, mirrors }: Report): string[] {
  const unread = clusters.filter(hasNoCurrentData);
  return [
    ...(unread.length > 0 ? [`${listed(unread.map(({ name }) => name))} could not be read`] : []),
    ...(mirrors.length === 0 ? ["no mirrors were found"] : []),
  ];
}

/** Why a report does not pass, as clauses. Each level includes those that are worse, and all but `never` include errors. */
export function reasonsToFail(report: Report, levels: FailLevel[]): string[] {
  if (levels.includes("never")) return [];
  const severities = SEVERITIES.filter(
    (severity) =>
      severity === "error" ||
      SEVERITIES.some((level) => levels.includes(level) && SEVERITY_RANK[level] >= SEVERITY_RANK[severity]),
  );
  const statuses = DOUBTS.filter((status) =>
    DOUBTS.some((level) => levels.includes(level) && STATUSES.indexOf(level) >= STATUSES.indexOf(status)),
  );
  return [
    ...severities.flatMap((severity) => byFindings(report, severity)),
    ...statuses.flatMap((status) => byStatus(report, status)),
    ...(statuses.includes("unknown") ? byGaps(report) : []),
  ];
}
