import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, onTestFinished } from "vitest";
import type { IncidentList } from "@/lib/model/incident";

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
  pid: number;
  report: () => Promise<unknown>;
  incidents: (query?: string) => Promise<IncidentList>;
  /** All that it has printed. */
  output: () => string;
  /** Resolves to the exit code. */
  stop: () => Promise<number>;
  kill: () => Promise<unknown>;
}

/** `wrapper` is a command that ends by executing its arguments. */
export async function startDashboard(
  args: string[],
  env: NodeJS.ProcessEnv = {},
  wrapper: string[] = [],
): Promise<Dashboard> {
  // Each has a history of its own, unless the test says where.
  const state = mkdtempSync(join(tmpdir(), "mirrorpath-state-"));
  const [program, ...words] = [...wrapper, process.execPath, CLI, "serve", "--port", "0", ...args];
  const child = spawn(program, words, {
    env: environment({ XDG_STATE_HOME: state, ...env }),
  });
  const exited = once(child, "exit").finally(() => rmSync(state, { recursive: true, force: true }));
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
    pid: child.pid,
    report: async () => (await fetch(`${url}/api/v1/report`)).json(),
    incidents: async (query = "") => (await fetch(`${url}/api/v1/incidents${query}`)).json(),
    output: () => output,
    kill: () => Promise.all([exited, child.kill("SIGKILL")]),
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
