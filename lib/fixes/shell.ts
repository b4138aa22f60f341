import { printable } from "../text";

/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${printable(text).replaceAll("'", `'\\''`)}'`;
}

export function commandForContext(aroundContext: readonly string[], context: string): string {
  return aroundContext.join(shellQuote(context));
}
