import { printable } from "@/lib/text";
import { withOwnName } from "./program-name";

/** A message can quote an argument that was meant for another flag, such as a database's URL. */
export function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/[^\s:/]*:)\S*@/g, "$1…@").replace(/(password=)\S*/gi, "$1…");
}

export function warn(message: string): void {
  process.stderr.write(`mirrorpath: ${printable(withOwnName(withoutPasswords(message)))}\n`);
}
