import { isNamedBy } from "../model/mirror-id";
import type { Report } from "../model/report";
import { narrowed } from "../verdict/narrow";
import { reportFor } from "./callers";
import { withOwnEvidence } from "./own-evidence";
import { reportOnPort } from "./ports";
import type { Moment, Query, ViewBase } from "./view";

export interface MirrorView extends Report, ViewBase {
  /** How many mirrors each finding affects, this one included. */
  reach: Record<string, number>;
  /** As it was asked for. `caller` is null if it has no pod. */
  askedCaller: string | undefined;
}

export function mirrorView(moment: Moment, query: Query): MirrorView {
  const whole = reportFor(moment, query);
  const own = narrowed(whole, (mirror) => isNamedBy(query, mirror));
  const report = reportOnPort({ ...moment, report: whole }, own, Number(query.port));
  const reachOf = (id: string): number => whole.mirrors.filter(({ findings }) => findings.includes(id)).length;
  return {
    ...report,
    findings: report.findings.map((finding) => withOwnEvidence(finding, report.mirrors[0], whole)),
    reach: Object.fromEntries(report.findings.map(({ id }) => [id, reachOf(id)])),
    askedCaller: query.caller,
    isLive: moment.isLive,
  };
}
