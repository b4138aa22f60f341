import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** Copies one of this machine's programs, with the libraries that it loads, into an image's root as /bin/NAME. */
export function addProgram(root, program, name) {
  const libraries = spawnSync("ldd", [program], { encoding: "utf8" }).stdout?.match(/\/\S+/g) ?? [];
  for (const [from, to] of [[program, `/bin/${name}`], ...libraries.map((library) => [library, library])]) {
    mkdirSync(dirname(join(root, to)), { recursive: true });
    copyFileSync(from, join(root, to));
  }
}
