// Installs and builds, each only if its inputs have changed. It runs on a fresh clone, so it imports nothing from npm.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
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

whenChanged(["package-lock.json"], "node_modules/.installed-from", () =>
  run("npm", ["ci", "--include=dev", "--loglevel=error"]),
);
if (!process.argv.includes("--no-build")) {
  whenChanged(BUILD_INPUTS, "dist/.built-from", () => run(process.execPath, ["scripts/build.js"]));
}
