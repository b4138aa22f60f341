// Reads a file of YAML or JSON, whatever its name and encoding.
import { readFileSync } from "node:fs";
import { loadAll, YAMLException } from "js-yaml";
import { errorCode, errorMessage, InputError } from "../input-error";

const FILE_TROUBLE: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder, not a file",
  EACCES: "may not be read by this user",
};

/** kubectl writes no aliases, and each one can double the work. */
const MOST_ALIASES = 100;

function decode(bytes: Buffer): string {
  const mark = bytes.length >= 2 ? bytes.readUInt16BE(0) : 0;
  return new TextDecoder(mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : "utf-8").decode(bytes);
}

/** The parser's own message quotes the file, and the file may hold secrets. */
function syntaxTrouble(error: unknown): string {
  if (!(error instanceof YAMLException)) return "is not valid YAML";
  const reason = error.reason.replace(/\s*["'!].*/s, "");
  return `is not valid YAML${error.mark ? ` at line ${error.mark.line + 1}` : ""}: ${reason}`;
}

function parse(text: string): unknown[] {
  if (text.trimStart().startsWith("{")) {
    try {
      return [JSON.parse(text)];
    } catch {
      // Flow-style YAML starts so too, and the YAML parser names the line of an error.
    }
  }
  // With `2>&1`, kubectl's warnings stand among the data. Blanking them keeps the line numbers.
  return loadAll(text.replace(/^Warning: .*$/gm, ""), { maxAliases: MOST_ALIASES });
}

/** `what` names the file in errors, and `nextStep` ends them. */
export function readDocuments(path: string, what: string, nextStep: string): unknown[] {
  const fail = (trouble: string): InputError => new InputError(`${what} ${path} ${trouble}. ${nextStep}`);
  let text: string;
  try {
    text = decode(readFileSync(path));
  } catch (error) {
    throw fail(FILE_TROUBLE[errorCode(error) ?? ""] ?? `cannot be read: ${errorMessage(error)}`);
  }
  try {
    return parse(text).filter((document) => document !== null && document !== undefined);
  } catch (error) {
    throw fail(syntaxTrouble(error));
  }
}
