import { diagnose } from "@/lib/diagnose";
import { narrowed } from "@/lib/report/narrow";
import type { Report } from "@/lib/report/schema";
import { listed } from "@/lib/text";
import { InputError } from "../input-error";
import type { CommonOptions } from "./options";
import { jsonText, print, warn } from "./output";
import { isInputUnreadable, readOnce, warnOfGaps } from "./read-once";
import { textReport } from "./text-report";

export interface DiagnoseOptions extends CommonOptions {
  output: "text" | "json";
}

function onlyMirror(report: Report, wanted: string): Report {
  const part = narrowed(report, ({ namespace, name }) => `${namespace}/${name}` === wanted);
  if (part.mirrors.length > 0) return part;
  warnOfGaps(report);
  const names = report.mirrors.map(({ namespace, name }) => `${namespace}/${name}`);
  const alike = names.filter((name) => name.startsWith(wanted));
  const hint =
    names.length > 0
      ? `Choose among ${listed(alike.length > 0 ? alike : names, 8)}.`
      : "The clusters that were read have none.";
  throw new InputError(`There is no mirror ${wanted}. ${hint}`);
}

export async function diagnoseCommand(mirror: string | undefined, options: DiagnoseOptions): Promise<number> {
  if (mirror !== undefined && !/^[^/]+\/[^/]+$/.test(mirror)) {
    throw new InputError(`"${mirror}" is not a mirror's name. Write it as NAMESPACE/NAME, such as test/podinfo-east.`);
  }
  const snapshot = await readOnce(options);
  const whole = diagnose(snapshot);
  for (const name of Object.keys(options.target)) {
    if (!whole.links.some((link) => link.name === name || link.target.name === name))
      warn(`--target ${name}=… has no effect: no Link of that name was read.`);
  }
  const report = mirror === undefined ? whole : onlyMirror(whole, mirror);
  const isUnreadable = isInputUnreadable(whole);
  if (options.output === "json" || isUnreadable) warnOfGaps(report);
  if (options.output === "json") await print(jsonText(report));
  else if (!isUnreadable) await print(textReport(report, process.stdout.isTTY && !process.env.NO_COLOR));
  if (report.findings.some(({ severity }) => severity === "error")) return 1;
  return isUnreadable ? 2 : 0;
}
