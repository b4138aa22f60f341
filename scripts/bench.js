// npm run bench [-- FLAGS]: runs bench/main.ts in a network namespace with no uplink, where the fleet's addresses can be dialled.
import { bundled } from "./bundle.js";
import { run } from "./run.js";
import { findProgram, installMissing, lacking, TOOL_PATH } from "./tools.js";

const NEEDS = ["etcd", "kube-apiserver", "kubectl", "chromium", "ip", "iptables", "unshare"];

run(process.execPath, ["scripts/prepare.js"]);
installMissing(NEEDS);
if (lacking(NEEDS).length > 0) {
  console.error(`The benchmark lacks ${lacking(NEEDS).join(", ")}.`);
  process.exit(2);
}

const program = await bundled("bench/main.ts", "bench");

const asRoot = process.getuid?.() === 0 ? [] : ["--map-root-user"];
run("unshare", ["--net", ...asRoot, process.execPath, program, ...process.argv.slice(2)], {
  PATH: TOOL_PATH,
  CHROMIUM: findProgram("chromium"),
  LINKERD: findProgram("linkerd") ?? "",
});
