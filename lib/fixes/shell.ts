import type { Notice } from "../model/report";
import { printable } from "../text";

/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${printable(text).replaceAll("'", `'\\''`)}'`;
}

export function commandForContext(aroundContext: readonly string[], context: string): string {
  return aroundContext.join(shellQuote(context));
}

export function commandOfParts(parts: Notice["commandParts"]): Pick<Notice, "command" | "commandParts"> {
  return {
    command: parts.map(({ command }) => command).join("") || null,
    commandParts: parts.map(({ cluster, command, aroundContext }) => ({ cluster, command, aroundContext })),
  };
}
