// Installs and builds, each only if its inputs have changed. It runs on a fresh clone, so it imports nothing from npm.
// With --package it is npm's `prepare` script, which builds for `npm pack` and for an install from a git URL.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "./run.js";

const BUILD_INPUTS = [
  "app",
  "components",
  "lib",
  "server",
  "public",
  "scripts/build.js",
  "next.config.js",
  "package-lock.json",
];

function filesIn(path) {
  return statSync(path).isDirectory() ? readdirSync(path).flatMap((name) => filesIn(join(path, name))) : [path];
}

function whenChanged(inputs, stamp, work) {
  const hash = createHash("sha256");
  const files = inputs.flatMap(filesIn).filter((file) => !file.endsWith(".test.ts"));
  for (const file of files.sort()) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  work();
  writeFileSync(stamp, digest);
}

function install() {
  // An npm that runs this script hands on its own flags, such as --global.
  const flags = ["--include=dev", "--global=false", "--dry-run=false", "--prefix=.", "--loglevel=error"];
  run("npm", ["ci", ...flags]);
}

function build() {
  whenChanged(BUILD_INPUTS, "dist/.built-from", () => run(process.execPath, ["scripts/build.js"]));
}

/** npm runs `prepare` after it has installed a checkout's own dependencies too, where a build is not what was asked for. */
function isInstallingDependencies() {
  const { npm_command: command = "", npm_config_global: global, npm_config_local_prefix: project = "." } = process.env;
  return /^(ci|install)/.test(command) && global !== "true" && realpathSync(project) === realpathSync(".");
}

/** For --global, npm links its temporary clone of a git URL into the prefix, and then installs over that link. */
function refuseLinkedClone() {
  const { _PACOTE_NO_PREPARE_: clone, npm_config_global: global, npm_config_install_links: copies } = process.env;
  if (!clone || global !== "true" || copies === "true") return;
  console.error("npm cannot build a git URL for --global unless it is also given --install-links.");
  process.exit(1);
}

if (!process.argv.includes("--package")) {
  whenChanged(["package-lock.json"], "node_modules/.installed-from", install);
  if (!process.argv.includes("--no-build")) build();
} else if (!isInstallingDependencies()) {
  refuseLinkedClone();
  if (!existsSync("node_modules/esbuild")) install();
  build();
}
