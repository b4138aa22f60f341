import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { editLink, verdictOf } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";
import { writeKubeconfig } from "../support/kubeconfig";
import { LINKERD_CHECK, pathWithOwnPrograms, problemsIn } from "../support/own-programs";
import { mirrorpath, runProgram } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { freePort } from "../support/sockets";

const servers = new ServerPair();
const PATH = pathWithOwnPrograms(servers.folder);
const brokenPair = () => editLink(nodePortPair(), { gatewayPort: "30999" });
const WRONG_PORT = expect.stringMatching(/^error: .*\(link-port-wrong\)$/);

async function check(flags, env = servers.env) {
  const ran = await runProgram("linkerd-mirrorpath", [...LINKERD_CHECK, "--probes=off", ...flags], { ...env, PATH });
  return { ...ran, problems: problemsIn(ran.stdout) };
}

/** Starts `diagnose --wait`, and resolves once it has found a reason to wait. */
async function startWaiting(args) {
  const words = ["bin/mirrorpath.js", "diagnose", "--probes=off", "-o", "json", ...args];
  const child = spawn(process.execPath, words, { env: servers.env });
  onTestFinished(() => void child.kill());
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
  const ended = once(child, "close").then(([status]) => ({ ...output, status }));
  await expect.poll(() => output.stderr).toContain("Waiting up to");
  return { output, ended };
}

test("linkerd's default wait does not hold a broken mirror for minutes, and its --context still finds the far side", async () => {
  await servers.load(brokenPair());
  const { problems, stdout, stderr } = await check(["--context=west"]);
  expect(problems).toEqual([WRONG_PORT]);
  expect(stdout).toContain("can read the cluster east");
  expect(stdout).toContain("run: linkerd mirrorpath diagnose --verbose --context west --context east");
  expect(stderr).toContain("did not pass within 10 s");
});

test("a cluster with no Links passes", async () => {
  const { problems, status, stdout } = await check(["--context=east"]);
  expect([status, ...problems]).toEqual([0]);
  expect(stdout).toContain("there are no Links");
});

test("--as and --as-group reach the API server, from linkerd and from kubectl", async () => {
  const refused = await check(["--as=jo", "--wait=0s"]);
  expect(refused.problems).toEqual(["error: can read the cluster west"]);
  expect(refused.stdout).toContain("Not allowed to read `west`");
  expect((await check(["--as=jo", "--as-group=[dev,system:masters]", "--wait=0s"])).problems).toEqual([WRONG_PORT]);
  expect((await check(["--as=jo", "--pre", "--wait=0s"])).status).toBe(1);

  const plugin = (...flags) =>
    runProgram("kubectl", ["mirrorpath", "--as", "jo", ...flags, "diagnose", "--probes=off"], { ...servers.env, PATH });
  expect((await plugin()).status).toBe(2);
  expect((await plugin("--as-group", "system:masters")).status).toBe(1);
});

test("a far side that cannot be read is a warning, and a calling cluster an error", async () => {
  const gone = { cluster: { server: `https://127.0.0.1:${await freePort()}` }, user: {} };
  const env = writeKubeconfig(join(servers.folder, "half"), { west: servers.admin(servers.source), east: gone });
  expect((await check([], env)).problems).toEqual([
    "warning: can read the cluster east",
    "warning: every mirror's path is known",
  ]);
  expect((await check(["--context=east", "--wait=0s"], env)).problems).toEqual(["error: can read the cluster east"]);
  for (const level of ["never", "unknown"])
    expect((await mirrorpath(["diagnose", "--context=east", "--fail-on", level], env)).status).toBe(2);
});

test("--wait prints the last report when the time is up", async () => {
  const { status, report, stderr } = await servers.diagnose(["--wait", "2s"]);
  expect([status, report.headline.status]).toEqual([1, "failing"]);
  expect(stderr).toContain("The check did not pass within 2 s.");
});

test("--wait ends once the fault is mended", async () => {
  const { report } = await servers.diagnose();
  const { ended } = await startWaiting(["--wait", "1h", "--fail-on", "unknown"]);
  await servers.run(report.findings[0].fixes[0].steps);
  const { status, stdout } = await ended;
  expect([status, ...verdictOf(JSON.parse(stdout))]).toEqual([0, "untested"]);
});

test("--wait waits for a mirror that is not there yet", async () => {
  const pair = nodePortPair();
  const mirror = pair.source.find("Service", "podinfo-east");
  await servers.source.api.delete(mirror);
  const { ended } = await startWaiting(["test/podinfo-east", "--wait", "1h", "--fail-on", "unknown"]);
  await servers.source.api.create({ ...mirror, spec: { ports: mirror.spec.ports } });
  await servers.paste("true");
  const { status, stdout } = await ended;
  expect([status, ...verdictOf(JSON.parse(stdout))]).toEqual([0, "untested"]);
});

test("--wait does not pass because the far side was lost", async () => {
  await servers.load(brokenPair());
  const { output, ended } = await startWaiting(["--wait", "1h"]);
  await servers.target.crash();
  await expect.poll(() => output.stderr).toContain("The data from east is stale");
  await servers.target.resume();
  await servers.run((await servers.diagnose()).report.findings[0].fixes[0].steps);
  const { status, stdout } = await ended;
  const { findings, clusters } = JSON.parse(stdout);
  expect([status, findings, clusters.map(({ state }) => state)]).toEqual([0, [], ["ready", "ready"]]);
});
