// When npm's `prepare` builds. A stand-in for the build, in a package with no dependencies, keeps this quick.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { name, scripts, type, version } from "../../package.json";
import { folderWith } from "../support/dumps";
import { scratchFolder } from "../support/programs";
import { gitUrl, npm } from "./installs";

const STAND_IN_BUILD = `import { appendFileSync, mkdirSync } from "node:fs";
mkdirSync("dist", { recursive: true });
appendFileSync("dist/builds", "built;");`;

const folder = scratchFolder();
const checkout = folderWith(folder, {
  "package.json": JSON.stringify({ name, version, type, scripts, files: ["dist"] }),
  "scripts/build.js": STAND_IN_BUILD,
  ...Object.fromEntries(
    ["scripts/prepare.js", "scripts/run.js", ".gitignore"].map((file) => [file, readFileSync(file)]),
  ),
  ...Object.fromEntries(
    ["app/a", "components/a", "lib/a", "server/a", "public/a", "next.config.js"].map((file) => [file, ""]),
  ),
});
let url: string;

beforeAll(async () => {
  await npm(20, checkout, ["install"]);
  url = await gitUrl(folder, checkout);
});

test("installing a checkout's dependencies builds nothing, and packing it builds once", async () => {
  await npm(20, checkout, ["ci"]);
  expect(existsSync(join(checkout, "dist"))).toBe(false);
  await npm(20, checkout, ["pack", "--pack-destination", folder]);
  await npm(20, checkout, ["pack", "--dry-run"]);
  expect(readFileSync(join(checkout, "dist/builds"), "utf8")).toBe("built;");
});

test("a global install from a git URL names the flag that npm needs, and works with it", async () => {
  const prefix = join(folder, "global");
  const install = ["install", "--global", "--prefix", prefix, url];
  await expect(npm(20, folder, install)).rejects.toThrow("unless it is also given --install-links");
  await npm(20, folder, [...install, "--install-links"]);
  expect(readFileSync(join(prefix, "lib/node_modules/mirrorpath/dist/builds"), "utf8")).toBe("built;");
});
