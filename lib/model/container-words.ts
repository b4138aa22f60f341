// The words of a command line, and the marks that masking leaves in them.
import type { Container } from "./pod-spec";

export const MASKED = "<masked>";
/** Ends a word from which credentials were cut: it can be traced, but not written back. */
export const CUT = "#cut";

export const SECRET_NAME = /token|secret|licen[cs]e|pass|key|auth|^-t$/i;

/** Where a word stands in the container, for a patch by index. */
export interface WordPosition {
  field: "command" | "args";
  index: number;
}

export function wordsOf({ command, args }: Container): { word: string; at: WordPosition }[] {
  return [
    ...command.map((word, index) => ({ word, at: { field: "command" as const, index } })),
    ...args.map((word, index) => ({ word, at: { field: "args" as const, index } })),
  ];
}
