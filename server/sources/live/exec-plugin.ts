// Runs a kubeconfig's credential plugin. The client library's runner has no deadline, puts the plugin's output
// into its errors, and does not pass KUBERNETES_EXEC_INFO, which several plugins need.
import { spawn, type ChildProcess } from "node:child_process";
import { basename } from "node:path";
import * as z from "zod";
import { errorCode } from "../../input-error";
import type { Context, ExecEntry } from "./kubeconfig";
import { ReadError } from "./read-error";

const LONGEST_OUTPUT = 2 ** 20;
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

function environment({ cluster }: Context, exec: ExecEntry): NodeJS.ProcessEnv {
  const spec = { interactive: false, ...(exec.provideClusterInfo && { cluster }) };
  return {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion: exec.apiVersion, kind: "ExecCredential", spec }),
  };
}

function parseCredential(output: string): ExecCredential | undefined {
  try {
    return credentialSchema.parse(JSON.parse(output)).status;
  } catch {
    return undefined;
  }
}

/** A plugin is often a script, and what hangs is a program that the script started. So kill its whole process group. */
function endGroup(child: ChildProcess): void {
  try {
    if (HAS_GROUPS && child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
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

/** What the plugin prints is never passed on: either stream may hold a token. */
export async function runExecPlugin(
  context: Context,
  exec: ExecEntry,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<ExecCredential> {
  signal.throwIfAborted();
  const child = spawn(exec.command, exec.args ?? [], {
    env: environment(context, exec),
    stdio: ["ignore", "pipe", "ignore"],
    detached: HAS_GROUPS,
  });
  const end = (): void => {
    endGroup(child);
    child.stdout.destroy();
  };
  const forget = beforeExit(end);
  signal.addEventListener("abort", end);
  let timer: NodeJS.Timeout | undefined;
  return new Promise<ExecCredential>((resolve, reject) => {
    const fail = (trouble: string): void =>
      reject(new ReadError("unauthorized", `The credential plugin ${basename(exec.command)} ${trouble}`));
    timer = setTimeout(() => {
      end();
      fail(`gave no answer within ${timeoutMs / 1000} s. It may be waiting for a sign-in.`);
    }, timeoutMs);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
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
    child.on("close", (code, killedBy) => {
      const credential = code === 0 ? parseCredential(output) : undefined;
      if (credential) resolve(credential);
      else fail(code === 0 ? "printed no ExecCredential." : `failed with ${killedBy ?? `exit code ${String(code)}`}.`);
    });
  }).finally(() => {
    clearTimeout(timer);
    forget();
    signal.removeEventListener("abort", end);
  });
}
