// Compares a prediction with the present, and says it in a sentence.
import { present as isPresent } from "../collections";
import type { Finding, MirrorReport, Report } from "../model/report";
import { asCode, plural } from "../text";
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
  startDegrading: number;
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
  const degraded = new Set(present.mirrors.filter(({ status }) => status === "degraded").map(keyOf));
  const isNewlyDegraded = (mirror: MirrorReport): boolean =>
    mirror.status === "degraded" && !degraded.has(keyOf(mirror)) && !failing.has(keyOf(mirror));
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
    startDegrading: report.mirrors.filter(isNewlyDegraded).length,
  };
}

function fateOf({ fixed, doubtful }: Outcome, fixedId: string): string {
  if (doubtful.some(({ id }) => id === fixedId)) return "This may fix the fault. Only trying it can show that.";
  return fixed.some(({ id }) => id === fixedId) ? "This would fix the fault." : "This alone would not fix the fault.";
}

function caveatOf(outcome: Outcome, fixedId: string, mirror: MirrorReport | undefined): string | false {
  const { remaining, brought, doubtful } = outcome;
  const others = (findings: FindingSummary[]): number =>
    findings.filter(({ id, severity }) => id !== fixedId && severity !== "info").length;
  const left = others([...remaining, ...brought]);
  if (mirror?.status === "failing") return `${asCode(mirror.name)} would still fail.`;
  if (left > 0) return `${plural(left, "other finding")} would be left.`;
  return others(doubtful) > 0 && `${plural(others(doubtful), "other finding")} may be left.`;
}

export function makesWorse({ startFailing, startDegrading }: Outcome): boolean {
  return startFailing + startDegrading > 0;
}

/** Harm comes before any gain. `mirror` is the one in view, as predicted. */
export function sentenceOf(outcome: Outcome, fixedId: string, mirror: MirrorReport | undefined): string {
  const { stopFailing, startFailing, startDegrading } = outcome;
  const gain = stopFailing > 0 && `${plural(stopFailing, "mirror")} would stop failing.`;
  const sentences = makesWorse(outcome)
    ? [
        "This would make things worse.",
        startFailing > 0 && `${plural(startFailing, "mirror")} would start to fail.`,
        startDegrading > 0 && `${plural(startDegrading, "mirror")} would become degraded.`,
        gain,
      ]
    : [fateOf(outcome, fixedId), gain, caveatOf(outcome, fixedId, mirror)];
  return sentences.filter(isPresent).join(" ");
}
