// Finds where a YAML document ends, and where its items are, from the starts of its lines alone.
import { otherOutputAt } from "./other-output";

export interface Outline {
  end: number;
  /** Bounds that divide the entries of `items`, or of a bare sequence, into batches. Empty if there are none. */
  batches: number[];
}

const BATCH_SIZE = 100_000;

const MARKER = /(?:---|\.\.\.)(?!\S)/y;
/** In YAML, CR ends a line as LF does. */
const UNINDENTED_LINE = /[\r\n](?=[^\s#])(?!-\s)/g;
const KEY = /\w+(?=:(?!\S))/y;
const FIRST_ENTRY = /(items:[ \t]*\r?\n)?(?:[ \t]*(?:#.*)?\r?\n){0,1000}(?=( *)-\s)/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function nextUnindented(text: string, offset: number): number {
  return (matchAt(UNINDENTED_LINE, text, offset)?.index ?? text.length - 1) + 1;
}

function batchesAt(text: string, start: number, end: number): number[] {
  const found = matchAt(FIRST_ENTRY, text, start);
  if (!found) return [];
  const block = text.slice(0, end);
  const entry = new RegExp(String.raw`\n${found[2] ?? ""}-\s`, "g");
  const bounds: number[] = [];
  for (let at = start + found[0].length; at < end; at = (matchAt(entry, block, at + BATCH_SIZE)?.index ?? end) + 1)
    bounds.push(at);
  return [...bounds, end];
}

/** Output appended with `>>` has no `---` before it. It shows in a second `apiVersion` or `kind`, or in its form. */
function opensAnother(text: string, offset: number, key: string | undefined, keys: Set<string>): boolean {
  if (!keys.has("items") && !(keys.has("apiVersion") && keys.has("kind"))) return false;
  if (key === "apiVersion" || key === "kind" || key === "items") return keys.has(key);
  // kubectl sorts keys, so this one comes before an EndpointSlice's apiVersion.
  if (key === "addressType") return keys.has("kind") && text.startsWith("apiVersion:", nextUnindented(text, offset));
  return text[offset] === "{" || text[offset] === "[" || otherOutputAt(text, offset) !== undefined;
}

export function outlineAt(text: string, start: number, mayBeAppended: boolean): Outline {
  const keys = new Set<string>();
  let batches: number[] = [];
  let at = start;
  while (at < text.length) {
    const key = matchAt(KEY, text, at)?.[0];
    if (at > start && (matchAt(MARKER, text, at) || (mayBeAppended && opensAnother(text, at, key, keys)))) break;
    const next = nextUnindented(text, at);
    if (key === "items" || at === start) batches = batchesAt(text, at, next);
    if (key !== undefined) keys.add(key);
    at = next;
  }
  return { end: at, batches };
}
