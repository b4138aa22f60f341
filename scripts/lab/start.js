// npm run lab [SETUP]: starts the lab, and keeps it up until it is interrupted.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { bundled } from "../bundle.js";
import { run } from "../run.js";
import { installMissing, lacking, TOOL_PATH } from "../tools.js";
import { lackingMeshSettings } from "./mesh-settings.js";
import { LAB_PROGRAMS, newLabFolder, runSealed } from "./seal.js";

if (process.getuid?.() !== 0 || process.platform !== "linux") {
  console.error("The lab needs root on Linux: it makes namespaces, and runs containers in them.");
  process.exit(2);
}
if (process.argv[2] === "mesh" && lackingMeshSettings()) {
  console.error(`The mesh lab lacks ${lackingMeshSettings()}.`);
  process.exit(2);
}
run(process.execPath, ["scripts/prepare.js"]);
installMissing(LAB_PROGRAMS);
if (lacking(LAB_PROGRAMS).length > 0) {
  console.error(`The lab lacks ${lacking(LAB_PROGRAMS).join(", ")}.`);
  process.exit(2);
}

const program = await bundled("e2e/lab/main.ts", "lab");

// The lab has no uplink. Its API servers are lent to this machine's loopback through Unix sockets.
const folder = newLabFolder();
const ports = {};
for (const name of ["west", "east"]) {
  const server = createServer((client) => {
    const lab = connect(join(folder, `${name}.sock`)).on("error", () => client.destroy());
    client
      .on("error", () => lab.destroy())
      .pipe(lab)
      .pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  ports[name] = server.address().port;
}
const env = { ...process.env, PATH: TOOL_PATH, LAB_PORTS: JSON.stringify(ports) };
process.exit(await runSealed(folder, [process.execPath, program, ...process.argv.slice(2)], env));
