import { mkdtempSync, symlinkSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { bin } from "../../package.json";

/** A PATH that has the checkout's programs, linked as npm would link them. */
export function pathWithOwnPrograms(parent: string): string {
  const folder = mkdtempSync(join(parent, "bin-"));
  for (const [name, file] of Object.entries(bin)) symlinkSync(resolve(file), join(folder, name));
  return [folder, process.env.PATH].join(delimiter);
}

/** What `linkerd check` passes to an extension when its user gave no flag. */
export const LINKERD_CHECK = [
  "check",
  "--as-group=[]",
  "--linkerd-namespace=linkerd",
  "--verbose=false",
  "--proxy=false",
  "--wait=5m0s",
  "--output=json",
];

/** Each problem as `linkerd check` would count it: by its `error`, and as fatal unless it says "warning". */
export function problemsIn(json: string): string[] {
  return JSON.parse(json)
    .categories.flatMap(({ checks }) => checks)
    .filter(({ error }) => error)
    .map(({ result, description }) => `${result === "warning" ? "warning" : "error"}: ${description}`);
}
