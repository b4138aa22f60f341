// A revision as the lines of masked YAML that change, with a little context.
import { structuredPatch } from "diff";
import { dump } from "js-yaml";
import { groupBy } from "../collections";
import { isRecord } from "../model/fields";
import { qualifiedName, refOf, type ObjectRef } from "../model/objects";
import type { Revision } from "./draft";

const CONTEXT_LINES = 3;
const MOST_LINES = 60;

export interface DiffLine {
  mark: "added" | "removed" | "same" | "gap";
  text: string;
}

export interface ObjectDiff extends ObjectRef {
  cluster: string;
  action: "created" | "changed" | "deleted" | "restarted";
  lines: DiffLine[];
  linesLeftOut: number;
}

/** Trimming leaves empty lists and sections that the cluster's object never had. */
function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => withoutBlanks(item) ?? {}) : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value)
    .map(([key, entry]) => [key, withoutBlanks(entry)] as const)
    .filter(([key, entry]) => entry !== undefined && !(entry === "" && ["namespace", "image"].includes(key)));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function yamlOf(object: object | undefined): string {
  if (!object) return "";
  // A certificate's lines say nothing to a reader, but its last one tells two apart.
  return dump(withoutBlanks(object), { lineWidth: -1, skipInvalid: true }).replace(/(?:^ +[\w+/]{64}\n)+/gm, "");
}

function actionOf({ before, after, isRestart }: Revision): ObjectDiff["action"] {
  if (isRestart) return "restarted";
  return before === undefined ? "created" : after === undefined ? "deleted" : "changed";
}

export function diffOf(revision: Revision & { cluster: string }): ObjectDiff {
  const { cluster, subject, before } = revision;
  // A new pod is its template again, with stand-ins for the rest.
  const after = before === undefined && refOf(subject).kind === "Pod" ? undefined : revision.after;
  const { hunks } = structuredPatch("", "", yamlOf(before), yamlOf(after), "", "", { context: CONTEXT_LINES });
  const lines = hunks.flatMap((hunk, index): DiffLine[] => [
    ...(index > 0 ? [{ mark: "gap" as const, text: "" }] : []),
    ...hunk.lines.map((line): DiffLine => ({
      mark: line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same",
      text: line.slice(1),
    })),
  ]);
  return {
    ...refOf(subject),
    cluster,
    action: actionOf(revision),
    lines: lines.slice(0, MOST_LINES),
    linesLeftOut: Math.max(0, lines.length - MOST_LINES),
  };
}

export interface SharedDiff extends ObjectDiff {
  /** The other objects that change in the same way, as NAMESPACE/NAME. */
  alike: string[];
}

/** Diffs that differ only in their context are one. */
export function merged(diffs: ObjectDiff[]): SharedDiff[] {
  const groups = groupBy(diffs, ({ cluster, kind, action, lines, linesLeftOut, name }) => {
    const changed = lines.filter(({ mark }) => mark === "added" || mark === "removed");
    return JSON.stringify([cluster, kind, action, changed, linesLeftOut > 0 && name]);
  });
  return [...groups.values()].map(([first, ...others]) => ({ ...first, alike: others.map(qualifiedName) }));
}
