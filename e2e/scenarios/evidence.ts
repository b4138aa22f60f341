// Holds a report's evidence against the objects that it names, as the inspector does.
import type { Evidence, Report } from "@/lib/model/report";
import type { Snapshot } from "@/lib/model/snapshot";
import { diagnose, type Question } from "@/lib/verdict/diagnose";
import { markedYaml } from "@/lib/views/marked-yaml";
import { objectView } from "@/lib/views/object";

const SAYS_ABSENT = /^absent( \(.+\))?$/;
/** A path, and then perhaps a flag or a remark in brackets. Or a variable of the proxy. */
const IS_FIELD = /^(?:[a-z]\w*(?:\.[\w-]+|\[[^\]]*\])*(?: -[\w-]+)?|linkerd-proxy [A-Z0-9_]+)(?: \(.+\))?$/;
const WHOLE_SECTIONS = ["metadata", "spec", "status", "spec.template", "spec.containers"];

function flawOf(object: object | null, { field, observed }: Evidence): string | undefined {
  if (!IS_FIELD.test(field)) return "is not a path";
  if (WHOLE_SECTIONS.includes(field)) return "is a whole section";
  const saysAbsent = SAYS_ABSENT.test(observed);
  if (!object) return saysAbsent ? undefined : "has a value, but the snapshot lacks the object";
  const marked = markedYaml(object, [field]).lines.filter(({ isMarked }) => isMarked);
  if (marked.length === 0) return saysAbsent ? undefined : "has a value, but no line is marked";
  const isBlank = marked.every(({ text }) => /: (''|"")$/.test(text));
  return saysAbsent && !isBlank ? "is said to be absent, but is set" : undefined;
}

/** Evidence must be marked in its object's YAML, or else say that it is absent, and be so. */
export function evidenceFlaws(snapshot: Snapshot, report: Report): string[] {
  const moment = { snapshot, report, isLive: false, isPast: false };
  return report.findings.flatMap(({ code, evidence }) =>
    evidence.flatMap((item) => {
      const { cluster, kind, namespace, name, field, observed, isProbe } = item;
      const flaw = !isProbe && flawOf(objectView(moment, { cluster, kind, namespace, name }).object, item);
      return flaw ? [`${code}: ${kind} ${name}: "${field}" = "${observed}" ${flaw}`] : [];
    }),
  );
}

/** `diagnose` for the rules' own tests, so that every fault which they raise has its evidence checked. */
export function checkedReport(snapshot: Snapshot, question?: Question): Report {
  const report = diagnose(snapshot, question);
  const flaws = evidenceFlaws(snapshot, report);
  if (flaws.length > 0) throw new Error(`Evidence that the inspector cannot show:\n${flaws.join("\n")}`);
  return report;
}
