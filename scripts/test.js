// npm test [TIER...]: installs what is needed, and runs each tier that this machine can run.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { run } from "./run.js";
import { findProgram, installMissing, lacking, TOOL_PATH } from "./tools.js";

const API_SERVER = ["etcd", "kube-apiserver", "kubectl"];
/** A network namespace with no uplink, in which a fixture's addresses can be dialled. */
const SEALED = ["unshare", "--net", ...(process.getuid?.() === 0 ? [] : ["--map-root-user"])];

const TIERS = {
  unit: { needs: [] },
  cli: { needs: [] },
  api: { needs: API_SERVER },
  network: { needs: [...API_SERVER, "ip", "unshare"], within: SEALED },
  browser: { needs: [...API_SERVER, "chromium"] },
};

function whatLacks({ needs, within }) {
  const missing = lacking(needs);
  if (missing.length > 0 || !within) return missing;
  return spawnSync(within[0], [...within.slice(1), "true"]).status === 0
    ? []
    : ["the right to make a network namespace"];
}

function runTier(name, { within = [] }) {
  const results = `test-results/${name}.json`;
  rmSync(results, { force: true });
  const vitest = [
    "node_modules/vitest/vitest.mjs",
    "run",
    "--project",
    name,
    "--reporter=default",
    "--reporter=json",
    `--outputFile=${results}`,
  ];
  const [program, ...args] = [...within, process.execPath, ...vitest];
  const env = { ...process.env, PATH: TOOL_PATH, CHROMIUM: findProgram("chromium") ?? "" };
  const { status } = spawnSync(program, args, { stdio: "inherit", env });
  const { numPassedTests = 0, numFailedTests = 0 } = existsSync(results)
    ? JSON.parse(readFileSync(results, "utf8"))
    : {};
  // A hook or an import can fail without failing any one test.
  return { passed: numPassedTests, failed: Math.max(numFailedTests, status === 0 ? 0 : 1) };
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TIERS);
const unknown = chosen.find((name) => !Object.hasOwn(TIERS, name));
if (unknown) {
  console.error(`There is no tier "${unknown}". Choose among ${Object.keys(TIERS).join(", ")}.`);
  process.exit(2);
}

run(process.execPath, ["scripts/prepare.js", ...(chosen.every((name) => name === "unit") ? ["--no-build"] : [])]);
installMissing(chosen.flatMap((name) => TIERS[name].needs));

const total = { passed: 0, failed: 0 };
const summary = chosen.map((name) => {
  const missing = whatLacks(TIERS[name]);
  const { passed, failed } =
    missing.length > 0 ? { passed: 0, failed: process.env.CI === "true" ? 1 : 0 } : runTier(name, TIERS[name]);
  total.passed += passed;
  total.failed += failed;
  return missing.length > 0
    ? `The ${name} tier did NOT run. It lacks ${missing.join(", ")}.`
    : `The ${name} tier passed ${passed} and failed ${failed}.`;
});
console.log(`\n${summary.join("\n")}\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
