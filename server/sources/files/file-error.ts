import { errorCode, errorMessage, InputError } from "../../input-error";
import { MOST_NESTING } from "./limits";

export const STDIN = "-";

/** What is wrong with a file, worded to follow its name. It never quotes the file, which may hold secrets. */
export class FileError extends Error {}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

/** `end` is where the data stops. Blank lines before it are not counted. */
export function cutOff(text: string, end: number, how: string): FileError {
  return new FileError(`is cut off at line ${lineAt(text, text.slice(0, end).trimEnd().length)}: ${how}`);
}

export function tooDeep(line: number): FileError {
  return new FileError(`nests deeper than the limit of ${MOST_NESTING} levels at line ${line}`);
}

const SYSTEM_ERRORS: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder, not a file",
  EACCES: "cannot be read: permission denied",
};

function described(error: unknown): string | undefined {
  if (error instanceof FileError) return error.message;
  const code = errorCode(error);
  return code && (SYSTEM_ERRORS[code] ?? `cannot be read: ${errorMessage(error)}`);
}

/** The kind of file that is being read. `what` opens an error, and `nextStep` ends it. */
export interface FileRole {
  what: string;
  nextStep: string;
}

export function refusal({ what, nextStep }: FileRole, path: string, trouble: string): InputError {
  return new InputError(`${what} ${path === STDIN ? "on standard input" : path} ${trouble}. ${nextStep}`);
}

/** Turns a FileError or a system error into one for the user. Any other error stays as it is. */
export function asInputError(error: unknown, role: FileRole, path: string): unknown {
  const trouble = described(error);
  return trouble === undefined ? error : refusal(role, path, trouble);
}
