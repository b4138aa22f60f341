// Lists the files under a folder, in an order that depends on their names alone.
import { readdirSync, realpathSync, statSync, type Stats } from "node:fs";
import { join } from "node:path";
import { errorCode } from "../../input-error";
import { MOST_FOLDER_ENTRIES } from "./limits";
import { asInputError, refusal, type FileRole } from "./file-error";

function statsOf(path: string, isHidden: boolean): Stats | undefined {
  try {
    return statSync(path);
  } catch (error) {
    // Editors lock a file with a hidden link to nowhere. Any other dead link may stand for a dump.
    if (errorCode(error) === "ELOOP" || isHidden) return undefined;
    throw error;
  }
}

export function filesUnder(root: string, role: FileRole, mostEntries = MOST_FOLDER_ENTRIES): string[] {
  const files: string[] = [];
  const entered = new Set<string>();
  let count = 0;

  function visit(path: string, isHidden: boolean): void {
    try {
      const stats = statsOf(path, isHidden);
      if (stats?.isFile()) files.push(path);
      if (!stats?.isDirectory() || isHidden) return;
      const real = realpathSync.native(path);
      if (entered.has(real)) return;
      entered.add(real);
      const names = readdirSync(path).sort();
      if ((count += names.length) > mostEntries)
        throw refusal(role, root, `holds more than the limit of ${mostEntries} files and folders`);
      for (const name of names) visit(join(path, name), name.startsWith("."));
    } catch (error) {
      throw asInputError(error, role, path);
    }
  }

  visit(root, false);
  return files;
}
