import { spawnSync } from "node:child_process";

/** Runs a program to its end, and exits with its code if it fails. */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    stdio: "inherit",
    env: { ...process.env, ...env },
    shell: process.platform === "win32" && program === "npm",
  });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}
