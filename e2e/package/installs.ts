// Installs the checkout somewhere else, in the ways that a user would.
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { pathWithNode } from "./nodes";

export interface Installed {
  /** The folder of its programs. */
  bin: string;
  root: string;
}

const run = promisify(execFile);

/** It keeps the developer's own environment, which may name a registry. */
export function npm(major: number, cwd: string, args: string[]) {
  const env = { ...process.env, NODE_ENV: undefined, PATH: pathWithNode(major) };
  return run("npm", [...args, "--no-audit", "--no-fund", "--loglevel=error"], { cwd, env, maxBuffer: 2 ** 26 });
}

export async function installTarball(folder: string, major: number): Promise<Installed> {
  await npm(major, ".", ["pack", "--pack-destination", folder]);
  const tarball = readdirSync(folder).find((name) => name.endsWith(".tgz"));
  const prefix = join(folder, "global");
  await npm(major, folder, ["install", "--global", "--prefix", prefix, "--engine-strict", `./${tarball}`]);
  return { bin: join(prefix, "bin"), root: join(prefix, "lib/node_modules/mirrorpath") };
}

/** A repository of a working tree as it is, with whatever is not committed yet. */
export async function gitUrl(folder: string, tree: string): Promise<string> {
  const repository = join(folder, "mirrorpath.git");
  await run("git", ["init", "--quiet", "--bare", repository]);
  const settings = ["user.name=test", "user.email=test@example.test", "commit.gpgsign=false"];
  const git = ["--git-dir", repository, "--work-tree", tree, ...settings.flatMap((setting) => ["-c", setting])];
  await run("git", [...git, "add", "--all"]);
  await run("git", [...git, "commit", "--quiet", "--no-verify", "--message", "The working tree"]);
  return `git+${pathToFileURL(repository)}`;
}

export async function installFromGit(folder: string, url: string, major: number): Promise<Installed> {
  const project = join(folder, "project");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await npm(major, project, ["install", url]);
  return { bin: join(project, "node_modules/.bin"), root: join(project, "node_modules/mirrorpath") };
}
