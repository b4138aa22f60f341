// An object as lines of YAML, with those marked that a finding's evidence points at.
import { dump } from "js-yaml";
import { isRecord } from "../model/fields";

export interface YamlLine {
  text: string;
  isMarked: boolean;
}

/** A list's item goes by its index, and by its name if it has one. Some lists keep the name in another field. */
type Step = string[];

interface Line {
  text: string;
  path: Step[];
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isRecord(value) ? Object.values(value).every(isEmpty) : value === undefined;
}

function scalar(value: unknown): string[] {
  return dump(value, { lineWidth: -1 }).trimEnd().split("\n");
}

function linesOf(value: unknown, path: Step[]): Line[] {
  const indented = (lines: Line[], first: string, rest: string): Line[] =>
    lines.map((line, index) => ({ ...line, text: (index === 0 ? first : rest) + line.text }));
  if (Array.isArray(value)) {
    return value.flatMap((item: unknown, index) => {
      const names = isRecord(item)
        ? [item.name, item.type, item.key, item.setting].filter((name) => typeof name === "string")
        : [];
      const own = [...path, ["", String(index), ...names]];
      return isRecord(item) && isEmpty(item) ? [{ text: "- {}", path: own }] : indented(linesOf(item, own), "- ", "  ");
    });
  }
  if (!isRecord(value)) return scalar(value).map((text) => ({ text, path }));
  return Object.entries(value).flatMap(([key, inner]) => {
    const own = [...path, [key]];
    if (isEmpty(inner)) return [];
    if (typeof inner !== "object" || inner === null)
      return scalar({ [key]: inner }).map((text) => ({ text, path: own }));
    const indent = Array.isArray(inner) ? "" : "  ";
    return [
      {
        text: scalar({ [key]: null })
          .join("")
          .replace(/ null$/, ""),
        path: own,
      },
      ...indented(linesOf(inner, own), indent, indent),
    ];
  });
}

function stepsOf(path: string): string[] {
  return [...path.matchAll(/\["([^"]*)"\]|\[([^\]]*)\]|([^.[]+)/g)].map(
    (match) => match[1] ?? match[2] ?? match[3] ?? "",
  );
}

/** Evidence may leave out the start of a path, as in `containers[inlets].args`. */
function passes(path: Step[], steps: string[]): boolean {
  return path.some((_, start) => steps.every((step, index) => path[start + index]?.includes(step)));
}

/** The lines of a setting in a text that an object embeds, as linkerd-config does its values. */
function inEmbeddedText(lines: Line[], steps: string[]): Line[] {
  if (steps[0] !== "data") return [];
  return lines.filter(
    ({ path, text }) => passes(path, steps.slice(0, 2)) && text.trim().startsWith(`${String(steps.at(-1))}:`),
  );
}

/** The lines that give a flag, with the value that follows it. */
function ofFlag(lines: Line[], flag: string): Line[] {
  const isBare = (line: Line | undefined): boolean => line?.text.replace(/['"]/g, "").trim() === `- ${flag}`;
  return lines.filter(
    ({ text }, index) =>
      text.split(/[\s='"]+/).includes(flag) || (isBare(lines[index - 1]) && !/^\s*- ['"]?-/.test(text)),
  );
}

/** A field is a path, perhaps followed by a flag, or it ends in the name of an environment variable. A remark in brackets may follow. */
function linesAt(lines: Line[], field: string): Line[] {
  const [first = "", ...words] = field.replace(/ \(.*\)$/, "").split(" ");
  const last = words.at(-1) ?? "";
  if (/^[A-Z][A-Z0-9_]+$/.test(last)) return lines.filter(({ path }) => passes(path, ["env", last]));
  if (words.length > 0 && !last.startsWith("-")) return [];
  const steps = stepsOf(first);
  if (steps.length === 0) return [];
  const fromTop = lines.filter(({ path }) => steps.every((step, index) => path[index]?.includes(step)));
  // `metadata.name` of the object is not that of its template.
  const isRooted = first.startsWith("metadata.") || fromTop.length > 0;
  const found = isRooted ? fromTop : lines.filter(({ path }) => passes(path, steps));
  if (found.length === 0) return inEmbeddedText(lines, steps);
  return last ? ofFlag(found, last) : found;
}

/** `unplaced` are the fields that are not set. */
export function markedYaml(object: object, fields: string[]): { lines: YamlLine[]; unplaced: string[] } {
  const lines = linesOf(object, []);
  const marks = new Map(fields.map((field) => [field, linesAt(lines, field)]));
  const marked = new Set([...marks.values()].flat());
  return {
    lines: lines.map((line) => ({ text: line.text, isMarked: marked.has(line) })),
    unplaced: [...marks].filter(([, own]) => own.length === 0).map(([field]) => field),
  };
}
