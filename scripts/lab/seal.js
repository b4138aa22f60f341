import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const LAB_PROGRAMS = [
  ...[
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kube-proxy",
    "kubelet",
    "kubectl",
    "coredns",
  ],
  ...[
    "containerd",
    "ctr",
    "runc",
    "/usr/lib/cni/bridge",
    "iptables",
    "conntrack",
    "ip",
    "unshare",
    "nsenter",
    "setpriv",
    "pgrep",
  ],
];

export function newLabFolder() {
  return mkdtempSync(join(tmpdir(), "mirrorpath-lab-"));
}

/** Runs a command where it can start a lab, and resolves to its exit code once nothing of the lab is left. */
export async function runSealed(folder, command, env) {
  const keeper = spawn(process.execPath, [join(import.meta.dirname, "keeper.js"), folder, ...command], {
    detached: true,
    stdio: ["pipe", "inherit", "inherit"],
    env,
  });
  const stop = () => keeper.stdin.end();
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) process.on(signal, stop);
  // npm cannot pass on a SIGKILL, and its shell may linger, so both are watched.
  const parents = ancestry();
  const timer = setInterval(() => ancestry() !== parents && stop(), 500);
  const [status] = await once(keeper, "exit");
  clearInterval(timer);
  for (const signal of signals) process.off(signal, stop);
  return status ?? 1;
}

/** This process's parent and grandparent, which under npm are a shell and npm itself. */
function ancestry() {
  try {
    return `${process.ppid} ${/PPid:\s+(\d+)/.exec(readFileSync(`/proc/${process.ppid}/status`, "utf8"))[1]}`;
  } catch {
    return "";
  }
}
