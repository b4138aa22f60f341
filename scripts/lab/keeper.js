// keeper.js FOLDER COMMAND...: runs a command in namespaces with no uplink, until it ends or standard input closes.
// It has a session of its own, so it survives whatever kills its parent, and then takes the lab down.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { removeCgroups } from "./cgroups.js";

const [folder, ...command] = process.argv.slice(2);
const NAMESPACES = ["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];
// The shell stays as the namespace's first process, to reap containerd's orphaned shims. When it dies, so do all.
const AS_INIT = ["bash", "-c", '"$@"; exit $?', "lab"];

const lab = spawn("setpriv", ["--pdeathsig", "KILL", "unshare", ...NAMESPACES, ...AS_INIT, ...command], {
  stdio: ["ignore", "inherit", "inherit"],
  env: { ...process.env, LAB_FOLDER: folder },
});
const stop = () => lab.kill("SIGKILL");
process.stdin.on("close", stop).resume();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);

const [status] = await once(lab, "exit");
for (let attempt = 0; ; attempt++) {
  try {
    removeCgroups(basename(folder));
    break;
  } catch (error) {
    if (attempt === 100) throw error;
    await sleep(200);
  }
}
rmSync(folder, { recursive: true, force: true });
process.exit(status ?? 1);
