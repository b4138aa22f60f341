// Runs a kubeconfig's credential plugin. The client library's runner has no deadline, puts the plugin's output
// into its errors, and does not pass KUBERNETES_EXEC_INFO, which several plugins need.
import { spawn, type ChildProcess } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { isatty } from "node:tty";
import * as z from "zod";
import { withoutTokens } from "@/lib/ingest/mask-message";
import { errorCode } from "../../input-error";
import { warn } from "../../warn";
import type { Context, ExecEntry } from "./kubeconfig";
import { ReadError } from "./read-error";

const LONGEST_OUTPUT = 2 ** 20;
const LONGEST_MESSAGE = 4000;
const MOST_MESSAGES = 100;
const DRAIN_MS = 500;
const CLUSTER_EXTENSION = "client.authentication.k8s.io/exec";
const HAS_GROUPS = process.platform !== "win32";
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

const credentialSchema = z.object({
  status: z.object({
    token: z.string().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

export type ExecCredential = z.output<typeof credentialSchema>["status"];

/** The cluster as the ExecCredential API has it, which is not quite as the kubeconfig does. */
function clusterInfo({ cluster = {} }: Context): object {
  const { "certificate-authority": file, extensions, ...same } = cluster;
  return {
    ...same,
    "certificate-authority-data": same["certificate-authority-data"] ?? (file && readFileSync(file, "base64")),
    config: extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
  };
}

function environment(context: Context, exec: ExecEntry, interactive: boolean): NodeJS.ProcessEnv {
  const spec = { interactive, ...(exec.provideClusterInfo && { cluster: clusterInfo(context) }) };
  return {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
  };
}

/** A person is there to sign in, in the terminal or in a browser, so the plugin gets all the time that it needs. */
function isAttended(): boolean {
  return isatty(0);
}

/** Standard error may be a log that others read, so tokens are taken out. A sign-in's URL and code must stay whole. */
function passOn(name: string, messages: Readable): void {
  let count = 0;
  createInterface({ input: messages }).on("line", (line) => {
    if (line.trim() !== "" && ++count <= MOST_MESSAGES)
      warn(`${name}: ${withoutTokens(line.slice(0, LONGEST_MESSAGE))}`);
  });
}

function parseCredential(output: string): ExecCredential | undefined {
  try {
    return credentialSchema.parse(JSON.parse(output)).status;
  } catch {
    return undefined;
  }
}

/** A plugin is often a script, and what hangs is a program that the script started. So kill its whole process group. */
function endGroup(child: ChildProcess, hasGroup: boolean): void {
  try {
    if (hasGroup && child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    else child.kill("SIGKILL");
  } catch {
    // It has ended by itself.
  }
}

/** The terminal's Ctrl-C does not reach another group. Returns how to stop listening. */
function beforeExit(cleanUp: () => void): () => void {
  const forget = (): void => {
    for (const name of ENDING_SIGNALS) process.off(name, onSignal);
    process.off("exit", cleanUp);
  };
  const onSignal = (name: NodeJS.Signals): void => {
    cleanUp();
    forget();
    if (process.listenerCount(name) === 0) process.kill(process.pid, name);
  };
  // There is one listener for each cluster that is signing in.
  process.setMaxListeners(0);
  for (const name of ENDING_SIGNALS) process.prependListener(name, onSignal);
  process.on("exit", cleanUp);
  return forget;
}

export class PluginHangError extends ReadError {}

/** What the plugin prints goes to this process's standard error, and never into an error, which viewers see. */
async function run(context: Context, exec: ExecEntry, timeoutMs: number, signal: AbortSignal): Promise<ExecCredential> {
  signal.throwIfAborted();
  const [name, interactive] = [basename(exec.command), isAttended() && exec.interactiveMode !== "Never"];
  if (!interactive && exec.interactiveMode === "Always")
    throw new ReadError("unauthorized", `The credential plugin ${name} needs a terminal, and mirrorpath has none.`);
  // Only the terminal's own process group may read from it.
  const hasGroup = HAS_GROUPS && !interactive;
  const child = spawn(exec.command, exec.args ?? [], {
    env: environment(context, exec, interactive),
    stdio: [interactive ? "inherit" : "ignore", "pipe", isatty(2) ? "inherit" : "pipe"],
    detached: hasGroup,
  });
  if (child.stderr) passOn(name, child.stderr);
  const end = (): void => {
    endGroup(child, hasGroup);
    child.stdout?.destroy();
    child.stderr?.destroy();
  };
  const forget = beforeExit(end);
  signal.addEventListener("abort", end);
  let timer: NodeJS.Timeout | undefined;
  return new Promise<ExecCredential>((resolve, reject) => {
    const fail = (trouble: string, Kind = ReadError): void =>
      reject(new Kind("unauthorized", `The credential plugin ${name} ${trouble}`));
    if (!isAttended())
      timer = setTimeout(() => {
        end();
        fail(`gave no answer within ${timeoutMs / 1000} s. It may be waiting for a sign-in.`, PluginHangError);
      }, timeoutMs);
    let output = "";
    child.stdout?.setEncoding("utf8").on("data", (chunk: string) => {
      if ((output += chunk).length <= LONGEST_OUTPUT) return;
      end();
      fail("printed no ExecCredential.");
    });
    child.on("error", (error) =>
      fail(
        errorCode(error) === "ENOENT"
          ? `is not installed. ${exec.installHint ?? ""}`.trim()
          : `failed with ${errorCode(error) ?? "an error"}.`,
      ),
    );
    const finish = (code: number | null, killedBy: string | null): void => {
      const credential = code === 0 ? parseCredential(output) : undefined;
      if (credential) resolve(credential);
      else if (code === 0) fail("printed no ExecCredential.");
      else
        fail(
          `failed with ${killedBy ?? `exit code ${String(code)}`}. Its messages are in mirrorpath's terminal or log.`,
        );
    };
    child.on("close", finish);
    // A browser that the plugin opened can hold its standard error open long after it.
    child.on("exit", (code, killedBy) =>
      setTimeout(() => {
        child.stderr?.destroy();
        if (child.stdout?.readableEnded) finish(code, killedBy);
      }, DRAIN_MS).unref(),
    );
  }).finally(() => {
    clearTimeout(timer);
    forget();
    signal.removeEventListener("abort", end);
  });
}

/** The first run of each command that has the terminal. */
const leaders = new Map<string, Promise<unknown>>();

/** On a terminal, contexts that share a plugin wait for the first: its sign-in usually serves them all. */
export async function runExecPlugin(
  context: Context,
  exec: ExecEntry,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<ExecCredential> {
  const leader = leaders.get(exec.command);
  if (leader) await leader;
  const running = run(context, exec, timeoutMs, signal);
  if (!leader && isAttended())
    leaders.set(
      exec.command,
      running.catch(() => undefined).finally(() => leaders.delete(exec.command)),
    );
  return running;
}
