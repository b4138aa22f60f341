import { printable } from "@/lib/text";
import { withOwnName } from "./program-name";

export function warn(message: string): void {
  process.stderr.write(`mirrorpath: ${printable(withOwnName(message))}\n`);
}
