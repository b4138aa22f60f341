// Runs a kubeconfig's credential plugin. The client library's runner has no deadline, so a plugin that hangs
// would hang the cluster, and it does not pass KUBERNETES_EXEC_INFO, which several plugins need.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import * as z from "zod";
import type { Context, ExecEntry } from "../kubeconfig";
import { ReadError } from "./read-error";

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

/** What the plugin prints is never passed on: either stream may hold a token. */
export function runExecPlugin(
  context: Context,
  exec: ExecEntry,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<ExecCredential> {
  const options = { env: environment(context, exec), timeout: timeoutMs, killSignal: "SIGKILL" as const, signal };
  return new Promise((resolve, reject) => {
    const fail = (trouble: string): void =>
      reject(new ReadError("unauthorized", `The credential plugin ${basename(exec.command)} ${trouble}`));
    const child = execFile(exec.command, exec.args ?? [], options, (error, output) => {
      const credential = error ? undefined : parseCredential(output);
      if (credential) resolve(credential);
      else if (!error) fail("printed no ExecCredential.");
      else if (error.code === "ENOENT") fail(`is not installed. ${exec.installHint ?? ""}`.trim());
      else if (error.killed) fail(`gave no answer within ${timeoutMs / 1000} s. It may be waiting for a sign-in.`);
      else
        fail(`failed with ${typeof error.code === "number" ? "exit code " : ""}${String(error.code ?? error.signal)}.`);
    });
    child.stdin?.end();
  });
}
