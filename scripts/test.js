// npm test [TIER...] [--file=WORD] [--VITEST-FLAG=VALUE...]: installs what is needed, and runs each tier that this
// machine can run.
import { combined, inTurn, runPlainly } from "./test/runs.js";
import { DEFAULT_TIERS, runSharedTiers, TIERS } from "./test/tiers.js";
import { installMissing, lacking } from "./tools.js";

const words = process.argv.slice(2);
const isFlag = (word) => word.startsWith("-");
const isFileFlag = (word) => word.startsWith("--file=");
const options = {
  flags: words.filter((word) => isFlag(word) && !isFileFlag(word)),
  fileWord: words.find(isFileFlag)?.split("=")[1] ?? "",
};

function chosenTiers() {
  const named = words.filter((word) => !isFlag(word)).flatMap((name) => (name === "default" ? DEFAULT_TIERS : name));
  const unknown = named.find((name) => !Object.hasOwn(TIERS, name));
  if (unknown) {
    console.error(`There is no tier "${unknown}". Choose among default, ${Object.keys(TIERS).join(", ")}.`);
    process.exit(2);
  }
  return named.length > 0 ? [...new Set(named)] : DEFAULT_TIERS;
}

async function prepare(names) {
  const needsBuild = names.some((name) => name !== "unit" && name !== "checks");
  const building = runPlainly([process.execPath, "scripts/prepare.js", ...(needsBuild ? [] : ["--no-build"])]);
  installMissing(names.flatMap((name) => TIERS[name].needs));
  const status = await building;
  if (status !== 0) process.exit(status);
}

function whatLacks({ needs, lacksRight }) {
  const missing = lacking(needs);
  return missing.length > 0 ? missing : [lacksRight?.()].filter(Boolean);
}

const summary = [];

async function summarized(label, run) {
  const startedAt = Date.now();
  const outcome = await run();
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  summary.push(`${label}: ${outcome.failures.length > 0 ? "FAILED" : "passed"} in ${seconds} s`);
  return outcome;
}

function runQueue(names) {
  return TIERS[names[0]].run
    ? inTurn(names, (name) => summarized(name, () => TIERS[name].run(options)))
    : summarized(names.join(", "), () => runSharedTiers(names, options));
}

const chosen = chosenTiers();
await prepare(chosen);
// A lab takes these signals to stop itself, after which the next tier would start.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));

const queues = new Map();
const notRun = [];
for (const name of chosen) {
  const tier = TIERS[name];
  const missing = whatLacks(tier);
  if (missing.length > 0) notRun.push(`The ${name} tier did NOT run. It lacks ${missing.join(", ")}.`);
  else queues.set(tier.queue, [...(queues.get(tier.queue) ?? []), name]);
}

const { passed, failures } = combined(await Promise.all([...queues.values()].map(runQueue)));
const failed = failures.length + (process.env.CI === "true" ? notRun.length : 0);
const failureLines = failures.map((failure) => `FAILED ${failure}`);
console.log(["", ...summary, ...notRun, ...failureLines, `${passed} passed, ${failed} failed`].join("\n"));
process.exitCode = failed > 0 ? 1 : 0;
