// Compares a prediction with the present, and says it in a sentence.
import type { Finding, MirrorReport, Report } from "../model/report";
import { plural } from "../text";
import type { Prediction } from "./predict";

export type FindingSummary = Pick<Finding, "id" | "code" | "severity" | "title" | "summary">;

export interface Outcome {
  fixed: FindingSummary[];
  /** Found by measuring, or with no known cause: only trying the fix will tell. */
  doubtful: FindingSummary[];
  remaining: FindingSummary[];
  brought: FindingSummary[];
  /** Counted over all mirrors. Those with a doubtful finding do not count as having stopped. */
  stopFailing: number;
  startFailing: number;
}

function summaryOf({ id, code, severity, title, summary }: Finding): FindingSummary {
  return { id, code, severity, title, summary };
}

function keyOf({ cluster, namespace, name }: MirrorReport): string {
  return `${cluster}/${namespace}/${name}`;
}

/** Of the findings that remain, only those that `isShown` takes are listed. Whatever changes is listed anywhere. */
export function outcomeOf(
  present: Report,
  { report, doubtful }: Prediction,
  isShown: (id: string) => boolean,
): Outcome {
  const [was, is] = [present, report].map(({ findings }) => new Set(findings.map(({ id }) => id)));
  const gone = present.findings.filter(({ id }) => !is?.has(id)).map(summaryOf);
  const failing = new Map(present.mirrors.filter(({ status }) => status === "failing").map((one) => [keyOf(one), one]));
  const isCleared = (mirror: MirrorReport): boolean =>
    mirror.status !== "failing" &&
    (failing.get(keyOf(mirror))?.findings.every((id) => !doubtful.includes(id)) ?? false);
  return {
    fixed: gone.filter(({ id }) => !doubtful.includes(id)),
    doubtful: gone.filter(({ id }) => doubtful.includes(id)),
    remaining: report.findings.filter(({ id }) => was?.has(id) && isShown(id)).map(summaryOf),
    brought: report.findings.filter(({ id }) => !was?.has(id)).map(summaryOf),
    stopFailing: report.mirrors.filter(isCleared).length,
    startFailing: report.mirrors.filter((one) => one.status === "failing" && !failing.has(keyOf(one))).length,
  };
}

function fateOf({ fixed, doubtful }: Outcome, fixedId: string): string {
  if (doubtful.some(({ id }) => id === fixedId)) return "This may fix the fault, which only trying it can show";
  return fixed.some(({ id }) => id === fixedId) ? "This would fix the fault" : "This alone would not fix the fault";
}

function caveatOf(outcome: Outcome, fixedId: string, mirror: MirrorReport | undefined): string {
  const { startFailing, remaining, brought, doubtful } = outcome;
  const others = (findings: FindingSummary[]): number =>
    findings.filter(({ id, severity }) => id !== fixedId && severity !== "info").length;
  const left = others([...remaining, ...brought]);
  if (startFailing > 0) return `, but ${plural(startFailing, "mirror")} would start to fail`;
  if (mirror?.status === "failing") return `; ${mirror.name} would still fail`;
  if (left > 0) return `; ${plural(left, "other finding")} would be left`;
  return others(doubtful) > 0 ? `; ${plural(others(doubtful), "other finding")} may be left` : "";
}

/** `mirror` is the one in view, as predicted. */
export function sentenceOf(outcome: Outcome, fixedId: string, mirror: MirrorReport | undefined): string {
  const gain = outcome.stopFailing > 0 ? `, and ${plural(outcome.stopFailing, "mirror")} would stop failing` : "";
  return `${fateOf(outcome, fixedId)}${gain}${caveatOf(outcome, fixedId, mirror)}.`;
}
