// Narrows a report to what was named on the command line.
import { narrowed } from "@/lib/verdict/narrow";
import type { ExportReport, MirrorReport, Report } from "@/lib/model/report";
import { listed } from "@/lib/text";
import { InputError } from "../input-error";

function nameOf({ namespace, name }: { namespace: string; name: string }): string {
  return `${namespace}/${name}`;
}

/** A mirror. Failing that, a Service whose split leads to mirrors, or an export that has none, by either of its names. */
export function onlyNamed(report: Report, wanted: string): Report {
  const own = narrowed(report, (mirror) => nameOf(mirror) === wanted);
  if (own.mirrors.length > 0) return own;
  const isBehind = ({ reachedThrough }: MirrorReport): boolean =>
    reachedThrough.some(({ service }) => service && nameOf(service) === wanted);
  const isMissed = (one: ExportReport): boolean =>
    [nameOf(one), nameOf({ ...one, name: one.mirror.name })].includes(wanted);
  const related = narrowed(report, isBehind, isMissed);
  if (related.mirrors.length + related.unmirrored.length > 0) return related;

  const names = report.mirrors.map(nameOf);
  const alike = names.filter((name) => name.startsWith(wanted));
  const hint =
    names.length > 0
      ? `Choose among ${listed(alike.length > 0 ? alike : names, 8)}.`
      : "The clusters that were read have none.";
  throw new InputError(`There is no mirror ${wanted}${report.caller ? " in the caller's cluster" : ""}. ${hint}`);
}
