import { connect, createServer, type Server } from "node:net";
import { join } from "node:path";
import type { Manifest } from "@/lib/scenarios/manifest";
import { certify, type Identity } from "../support/certificates";
import { writeKubeconfig } from "../support/kubeconfig";
import { linkCrd } from "../support/link-crd";
import { listen, type Listening } from "../support/sockets";
import { LabCluster } from "./cluster";
import { buildImages, IMAGES } from "./images";
import { addAddress, openNetwork, sh, WORK_FOLDER } from "./machine";
import { callerEnv, eastObjects, linkObjects, westObjects } from "./objects";
import { BALANCER, BALANCER_NAME, DATA_NODE_PORT, EAST_NODES, PROBE_NODE_PORT, WEST_NODE, type Setup } from "./setups";
import { splice } from "./stand-ins/splice";
import { until } from "./until";

type Undo = () => Promise<unknown>;

function relayTo(port: number): Server {
  return createServer((caller) => splice(caller, connect(port, EAST_NODES[0])));
}

/** Two real clusters: west calls, and east exports. The gateway, tunnel, balancer and service mirror are stand-ins. */
export class Lab {
  readonly west = new LabCluster("west", [WEST_NODE], "10.42", "10.43");
  readonly east = new LabCluster("east", EAST_NODES, "10.52", "10.53");
  root: Identity;
  env: { KUBECONFIG: string };
  private balancer: Listening;
  private undos: Undo[] = [];

  async start(): Promise<void> {
    await openNetwork();
    const images = buildImages();
    await Promise.all([this.west, this.east].map((cluster) => cluster.start(images, { [BALANCER_NAME]: BALANCER })));
    this.env = writeKubeconfig(join(WORK_FOLDER, "kubeconfig"), {
      west: this.west.context(),
      east: this.east.context(),
    });
    this.root = await certify("CN=root.linkerd.cluster.local");
    await this.west.create(linkCrd(), ...westObjects(this.root, this.east.url));
    await this.east.create(linkCrd(), ...(await eastObjects(this.root)));
    await addAddress(BALANCER);
    await listen(relayTo(PROBE_NODE_PORT), BALANCER, 4191);
    this.balancer = await listen(relayTo(DATA_NODE_PORT), BALANCER, 4143);

    for (const { name } of [this.west, this.east]) await this.installProber(name, "--link-credentials");
    await this.podsReady();
  }

  /** Installs a prober as a user would. */
  private async installProber(cluster: string, ...flags: string[]): Promise<void> {
    await this.paste(
      `node bin/mirrorpath.js prober manifest --image ${IMAGES.node.name} ${flags.join(" ")} | kubectl --context ${cluster} apply --server-side -f -`,
    );
  }

  /** Installs the meshed prober, and does an injector's work: a stand-in sidecar, and a redirect to it. */
  async installMeshedProber(): Promise<void> {
    const name = "mirrorpath-prober-meshed";
    await this.installProber("west", "--meshed");
    const sidecar = { name: "linkerd-proxy", image: IMAGES.sidecar.name, env: callerEnv(this.root) };
    await this.paste(`
      kubectl -n mirrorpath patch deployment ${name} -p '${JSON.stringify({ spec: { template: { spec: { containers: [sidecar] } } } })}'
      kubectl -n mirrorpath rollout status deployment ${name} --timeout=60s
    `);
    await this.west.main.script(`
      for pid in $(pgrep -f 'prober.mjs [-]-meshed'); do
        nsenter --target $pid --net iptables -w -t nat -A OUTPUT -p tcp --dport 9898 -m owner ! --uid-owner 0 -j REDIRECT --to-ports 4140
      done
    `);
  }

  /** Takes the last setup and its faults away, and links the clusters anew. */
  async setUp({ link, west = [], east }: Setup): Promise<void> {
    for (const undo of this.undos.splice(0).reverse()) await undo();
    await this.add(this.east, east);
    await this.add(this.west, west);
    await this.podsReady();
    await this.add(this.west, linkObjects(link));
  }

  /** Keeps an outside fault until it is lifted, or the next setup begins. Gives the function that lifts it. */
  async fault(applied: Promise<Undo>): Promise<Undo> {
    let undo: Undo | undefined = await applied;
    const lift = async (): Promise<void> => {
      await undo?.();
      undo = undefined;
    };
    this.undos.push(lift);
    return lift;
  }

  /** Puts another server on the balancer's data port. */
  async replaceBalancer(server: Server): Promise<Undo> {
    await this.balancer.close();
    const impostor = await listen(server, BALANCER, 4143);
    return async () => {
      await impostor.close();
      this.balancer = await listen(relayTo(DATA_NODE_PORT), BALANCER, 4143);
    };
  }

  /** Runs text in a shell, as a user would paste it. */
  paste(commands: string): Promise<string> {
    return sh(
      "env",
      `KUBECONFIG=${this.env.KUBECONFIG}`,
      `KUBECACHEDIR=${WORK_FOLDER}/cache`,
      "bash",
      "-eo",
      "pipefail",
      "-c",
      commands,
    );
  }

  /** Real requests from a pod in west, through the mirror. Each gives its HTTP status, or how it failed. */
  async requests(count: number): Promise<string[]> {
    const call = `node /stand-ins/app.js --call ${count}`;
    return JSON.parse(await this.paste(`kubectl --context west -n test exec deployment/frontend -- ${call}`));
  }

  async podsReady(): Promise<void> {
    await until(async () => {
      const deployments = (
        await Promise.all([this.west, this.east].map(({ api }) => api.list("apps/v1", "Deployment")))
      ).flat();
      const waiting = deployments.filter(({ spec, status }) => (status.readyReplicas ?? 0) !== spec.replicas);
      if (waiting.length > 0) throw new Error(`Not ready: ${waiting.map(({ metadata }) => metadata.name).join(", ")}`);
    });
  }

  private async add(cluster: LabCluster, objects: Manifest[]): Promise<void> {
    await cluster.create(...objects);
    this.undos.push(async () => {
      for (const object of objects.toReversed()) await cluster.api.delete(object);
      const apps = objects.filter(({ kind }) => kind === "Deployment").map(({ metadata }) => metadata.name);
      await until(async () => {
        if ((await cluster.api.list("v1", "Pod")).some(({ metadata }) => apps.includes(metadata.labels.app)))
          throw new Error("Old pods linger.");
      });
    });
  }
}
