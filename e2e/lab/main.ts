// What `npm run lab` runs inside the lab's namespaces.
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { link } from "../mesh/linking";
import { MeshLab } from "../mesh/mesh-lab";
import { writeKubeconfig } from "../support/kubeconfig";
import { Lab } from "./lab";
import { LAB_FOLDER } from "./machine";
import { SETUPS } from "./setups";
import { splice } from "./stand-ins/splice";

const [name = "nodeport"] = process.argv.slice(2);
const choices = [...Object.keys(SETUPS), "mesh"];
if (!choices.includes(name)) {
  console.error(`There is no setup "${name}". Choose among ${choices.join(", ")}.`);
  process.exit(2);
}

console.log("Starting two clusters…");
const lab = name === "mesh" ? new MeshLab() : new Lab();
await lab.start();
await (lab instanceof MeshLab ? link(lab, { gateway: "LoadBalancer" }) : lab.setUp(SETUPS[name]()));
const description =
  lab instanceof MeshLab
    ? `a LoadBalancer, and both run Linkerd ${lab.version}`
    : `${name}. Its gateway, tunnel and service mirror are stand-ins`;

const ports = JSON.parse(process.env.LAB_PORTS);
const contexts = lab.clusters.map((cluster) => {
  createServer((client) => splice(client, connect(6443, cluster.main.address))).listen(
    join(LAB_FOLDER, `${cluster.name}.sock`),
  );
  return [cluster.name, cluster.context(`https://127.0.0.1:${ports[cluster.name]}`)];
});
const { KUBECONFIG } = writeKubeconfig(join(LAB_FOLDER, "kubeconfig"), Object.fromEntries(contexts));

console.log(`
The lab is up: west is linked to east by ${description}.

  export KUBECONFIG=${KUBECONFIG}
  npm start -- --probes pod

Press Ctrl-C to take it down.`);
