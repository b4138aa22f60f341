import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, onTestFinished } from "vitest";

export const CLI = resolve("bin/mirrorpath.js");

export interface Ran {
  status: number;
  stdout: string;
  stderr: string;
}

/** A folder that is removed after the test file. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "mirrorpath-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** No program that a test runs may find the developer's own kubeconfig. */
function environment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { PATH: process.env.PATH, HOME: join(tmpdir(), "mirrorpath-no-home"), KUBECACHEDIR: "/dev/null", ...env };
}

export function runProgram(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ran> {
  return new Promise((done) => {
    execFile(program, args, { env: environment(env), maxBuffer: 2 ** 28 }, (error, stdout, stderr) =>
      done({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr }),
    );
  });
}

export function mirrorpath(args: string[], env?: NodeJS.ProcessEnv): Promise<Ran> {
  return runProgram(process.execPath, [CLI, ...args], env);
}

export async function diagnoseJson(args: string[], env?: NodeJS.ProcessEnv) {
  const ran = await mirrorpath(["diagnose", "-o", "json", ...args], env);
  if (!ran.stdout) throw new Error(`No report: ${ran.stderr}`);
  return { ...ran, report: JSON.parse(ran.stdout) };
}

export interface Dashboard {
  url: string;
  report: () => Promise<unknown>;
  /** Resolves to the exit code. */
  stop: () => Promise<number>;
}

export async function startDashboard(args: string[], env: NodeJS.ProcessEnv = {}): Promise<Dashboard> {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", ...args], { env: environment(env) });
  const exited = once(child, "exit");
  let output = "";
  child.stderr.on("data", (chunk) => (output += chunk));
  const url = await new Promise<string>((done, fail) => {
    child.stdout.on("data", (chunk) => {
      const found = /mirrorpath is at (\S+)/.exec((output += chunk));
      if (found) done(found[1]);
    });
    void exited.then(() => fail(new Error(`The dashboard did not start: ${output}`)));
  });
  return {
    url,
    report: async () => (await fetch(`${url}/api/v1/report`)).json(),
    stop: async () => {
      child.kill("SIGTERM");
      return (await exited)[0];
    },
  };
}

/** Runs a server for the length of one test. */
export function runDuringTest(program: string, args: string[]): void {
  const child = spawn(program, args, { env: environment({}), stdio: "ignore" });
  const exited = once(child, "exit");
  onTestFinished(async () => void (await Promise.all([exited, child.kill("SIGKILL")])));
}
