// The Node.js releases that the package must run on.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { findProgram } from "../../scripts/tools.js";

export const NODE_MAJORS = [20, 22, 24];

function folderOf(major: number): string {
  if (process.versions.node.startsWith(`${major}.`)) return dirname(process.execPath);
  const prefix = resolve(`.tools/node-${major}`);
  const conda = ["micromamba", "mamba", "conda"].find(findProgram);
  const isThere = () => existsSync(join(prefix, "bin", "node"));
  if (!isThere() && conda) {
    const source = ["--override-channels", "--channel", "conda-forge", `nodejs=${major}`];
    spawnSync(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...source], { stdio: "inherit" });
  }
  if (!isThere())
    throw new Error(
      `Node.js ${major} is not in ${prefix}. Unpack it there; with micromamba on PATH, conda-forge's is installed for you.`,
    );
  return join(prefix, "bin");
}

/** A PATH on which `node` and `npm` are that release's. */
export function pathWithNode(major: number): string {
  return [folderOf(major), process.env.PATH].join(delimiter);
}
