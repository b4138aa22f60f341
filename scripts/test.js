// npm test [TIER...] [--VITEST-FLAG=VALUE...]: installs what is needed, and runs each tier that this machine can run.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { lackingMeshSettings } from "./lab/mesh-settings.js";
import { buildProductImage } from "./lab/product-image.js";
import { LAB_PROGRAMS, newLabFolder, runSealed } from "./lab/seal.js";
import { run } from "./run.js";
import { findProgram, installMissing, lacking, TOOL_PATH } from "./tools.js";

const API_SERVER = ["etcd", "kube-apiserver", "kubectl"];
const IS_ROOT = process.getuid?.() === 0;
/** A network namespace with no uplink, in which a fixture's addresses can be dialled. */
const NO_UPLINK = ["unshare", "--net", ...(IS_ROOT ? [] : ["--map-root-user"])];

const flags = process.argv.slice(2).filter((word) => word.startsWith("-"));
const isFileFlag = (flag) => flag.startsWith("--file=");

function runPlainly([program, ...args], env) {
  return spawnSync(program, args, { stdio: "inherit", env }).status;
}

/** A folder's test files; with --file=WORD, those whose name has that word. */
function testFilesIn(folder) {
  const word = flags.find(isFileFlag)?.split("=")[1] ?? "";
  return readdirSync(folder)
    .filter((name) => name.endsWith(".test.ts") && name.includes(word))
    .map((name) => `${folder}/${name}`);
}

const TIERS = {
  unit: { needs: [] },
  cli: { needs: ["kubectl", "helm", "prometheus", "promtool", "script"] },
  api: { needs: [...API_SERVER, "kube-controller-manager", "prometheus", "helm", "script"] },
  faults: { needs: [...API_SERVER, "ps"] },
  package: { needs: API_SERVER },
  network: {
    needs: [...API_SERVER, "ip", "unshare", "chromium"],
    lacksRight: () => runPlainly([...NO_UPLINK, "true"]) !== 0 && "the right to make a network namespace",
    run: (command, env) => runPlainly([...NO_UPLINK, ...command], env),
  },
  browser: { needs: [...API_SERVER, "kube-controller-manager", "chromium", "oauth2-proxy"] },
  lab: {
    needs: [...LAB_PROGRAMS, "helm", "buildah", "chromium"],
    lacksRight: () => !IS_ROOT && "root",
    run: (command, env) => runSealed(newLabFolder(), command, env),
    files: () => testFilesIn("e2e/lab"),
    // npm needs the network, which a sealed lab lacks.
    before: (file) => file === "e2e/lab/chart.test.ts" && buildProductImage(),
    onlyByName: true,
  },
  mesh: {
    needs: [...LAB_PROGRAMS, "traefik"],
    lacksRight: () => (IS_ROOT ? lackingMeshSettings() : "root"),
    run: (command, env) => runSealed(newLabFolder(), command, env),
    // Each file starts a lab, and a lab needs its namespaces to itself.
    files: () => testFilesIn("e2e/mesh"),
    onlyByName: true,
  },
};

function whatLacks({ needs, lacksRight }) {
  const missing = lacking(needs);
  return missing.length > 0 ? missing : [lacksRight?.()].filter(Boolean);
}

async function runVitest(name, run, file) {
  const results = `test-results/${file ? `${name}-${basename(file, ".test.ts")}` : name}.json`;
  rmSync(results, { force: true });
  const reporters = ["--reporter=default", "--reporter=json", `--outputFile=${results}`];
  const env = { ...process.env, PATH: TOOL_PATH, CHROMIUM: findProgram("chromium") ?? "" };
  const chosen = [...(file ? [file] : []), ...flags.filter((flag) => !isFileFlag(flag))];
  const status = await run(
    [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--project", name, ...reporters, ...chosen],
    env,
  );
  const { numPassedTests = 0, numFailedTests = 0 } = existsSync(results)
    ? JSON.parse(readFileSync(results, "utf8"))
    : {};
  // A hook or an import can fail without failing any one test.
  return { passed: numPassedTests, failed: Math.max(numFailedTests, status === 0 ? 0 : 1) };
}

async function runTier(name, { run = runPlainly, files = () => [undefined], before }) {
  const sum = { passed: 0, failed: 0 };
  for (const file of files()) {
    before?.(file);
    const { passed, failed } = await runVitest(name, run, file);
    sum.passed += passed;
    sum.failed += failed;
  }
  return sum;
}

const named = process.argv.slice(2).filter((word) => !word.startsWith("-"));
const chosen = named.length > 0 ? named : Object.keys(TIERS).filter((name) => !TIERS[name].onlyByName);
const unknown = chosen.find((name) => !Object.hasOwn(TIERS, name));
if (unknown) {
  console.error(`There is no tier "${unknown}". Choose among ${Object.keys(TIERS).join(", ")}.`);
  process.exit(2);
}

run(process.execPath, ["scripts/prepare.js", ...(chosen.every((name) => name === "unit") ? ["--no-build"] : [])]);
installMissing(chosen.flatMap((name) => TIERS[name].needs));

const total = { passed: 0, failed: 0 };
const summary = [];
for (const name of chosen) {
  const missing = whatLacks(TIERS[name]);
  const { passed, failed } =
    missing.length > 0 ? { passed: 0, failed: process.env.CI === "true" ? 1 : 0 } : await runTier(name, TIERS[name]);
  total.passed += passed;
  total.failed += failed;
  summary.push(
    missing.length > 0
      ? `The ${name} tier did NOT run. It lacks ${missing.join(", ")}.`
      : `The ${name} tier passed ${passed} and failed ${failed}.`,
  );
}
console.log(`\n${summary.join("\n")}\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
