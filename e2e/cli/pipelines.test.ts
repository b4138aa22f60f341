import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shellQuote } from "@/lib/fixes/shell";
import { loadBalancerPair } from "../scenarios/pairs";
import { dumpFlags } from "../support/dumps";
import { mirrorpath, runProgram, scratchFolder } from "../support/programs";

const folder = scratchFolder();
const recorded = (name) => ["--from", `e2e/recordings/${name}/snapshot.json`];
const BROKEN = recorded("nodeport-report");

test("--fail-on sets the exit code, and says why", async () => {
  const halfKnown = dumpFlags(folder, loadBalancerPair().source);
  expect((await mirrorpath(["diagnose", ...halfKnown])).status).toBe(0);
  expect(await mirrorpath(["diagnose", ...halfKnown, "--fail-on", "warning,unknown"])).toMatchObject({
    status: 1,
    stderr: "mirrorpath: Failed because 1 mirror is unknown (--fail-on warning,unknown).\n",
  });
  expect((await mirrorpath(["diagnose", ...BROKEN, "--fail-on", "never"])).status).toBe(0);
});

test.each([
  [["--fail-on", "fatal"], "Choose among error, warning, info, degraded, unknown, untested and never."],
  [["--fail-on", "never", "--fail-on", "error"], "Give never alone."],
  [["--wait", "soon"], "such as 90s, 5m or 1m30s"],
])("%j is bad usage", async (flags, words) => {
  const { status, stderr } = await mirrorpath(["diagnose", ...BROKEN, ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(words)]);
});

test("a target's own Links do not make up for a calling cluster that cannot be read", async () => {
  const snapshot = JSON.parse(readFileSync(recorded("healthy-loadbalancer")[1], "utf8"));
  const lost = { state: "unreachable", message: "It refused the connection." };
  snapshot.clusters.push({ name: "home", source: "live", reads: { Link: lost, Service: lost }, objects: [] });
  const exitCodes = async () => {
    const file = join(folder, "fleet.json");
    writeFileSync(file, JSON.stringify(snapshot));
    const runs = ["diagnose", "snapshot", "check"].map((command) => mirrorpath([command, "--from", file]));
    return (await Promise.all(runs)).map(({ status }) => status);
  };
  expect(await exitCodes()).toEqual([0, 0, 0]);
  for (const cluster of snapshot.clusters.slice(0, -1))
    cluster.farSide = { credentials: "kubeconfig", origin: "a file", caller: "home", links: [] };
  expect(await exitCodes()).toEqual([2, 2, 1]);
});

test("--wait judges files once", async () => {
  const { status, stdout, stderr } = await mirrorpath(["diagnose", ...BROKEN, "--wait", "1h"]);
  expect([status, stdout]).toEqual([1, (await mirrorpath(["diagnose", ...BROKEN])).stdout]);
  expect(stderr).toContain("nothing to wait for");
});

test("-o markdown has the verdict and the fix, and keeps the exit code", async () => {
  const { status, stdout } = await mirrorpath(["diagnose", ...BROKEN, "-o", "markdown"]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^## ✖ mirrorpath: failing\n\n\*\*2 of 2 mirrors failing/);
  expect(stdout).toContain("```sh\nkubectl --context west ");
});

/** util-linux's `script` gives the program a real terminal. */
async function inTerminal(args, env) {
  const command = [process.execPath, "bin/mirrorpath.js", ...args].map(shellQuote).join(" ");
  const { stdout } = await runProgram("script", ["-qec", command, "/dev/null"], { TERM: "xterm-256color", ...env });
  expect(stdout).toContain("\r\n");
  return stdout;
}

test.each(["diagnose", "check"])("%s is coloured only in a terminal that wants it", async (command) => {
  const args = [command, ...BROKEN];
  expect(await inTerminal(args, {})).toContain("\u001b[31m");
  expect(await inTerminal(args, { NO_COLOR: "1" })).not.toContain("\u001b");
  expect(await inTerminal(args, { TERM: "dumb" })).not.toContain("\u001b");
  expect((await mirrorpath(args, { TERM: "xterm-256color" })).stdout).not.toContain("\u001b");
});

test.each([[["--help"]], [["diagnose", "--nonsense"]], [["diagnose", "-o", "markdown", ...BROKEN]], [["explain"]]])(
  "%j honours NO_COLOR in a terminal",
  async (args) => {
    expect(await inTerminal(args, { NO_COLOR: "1" })).not.toContain("\u001b");
  },
);
