import { isNamedBy } from "../model/mirror-id";
import type { Report } from "../model/report";
import { narrowed } from "../verdict/narrow";
import { reportFor } from "./callers";
import { withOwnEvidence } from "./own-evidence";
import { onPort } from "./ports";
import type { Moment, Query, ViewBase } from "./view";

export interface MirrorView extends Report, ViewBase {
  /** How many mirrors each finding affects, this one included. */
  reach: Record<string, number>;
  /** As it was asked for. `caller` is null if it has no pod. */
  askedCaller: string | undefined;
}

export function mirrorView(moment: Moment, query: Query): MirrorView {
  const whole = reportFor(moment, query);
  const report = narrowed(whole, (mirror) => isNamedBy(query, mirror));
  const reachOf = (id: string): number => whole.mirrors.filter(({ findings }) => findings.includes(id)).length;
  return {
    ...report,
    mirrors: report.mirrors.map((mirror) => onPort(moment, mirror, Number(query.port))),
    findings: report.findings.map((finding) => withOwnEvidence(finding, report.mirrors[0], whole)),
    reach: Object.fromEntries(report.findings.map(({ id }) => [id, reachOf(id)])),
    askedCaller: query.caller,
    isLive: moment.isLive,
  };
}
