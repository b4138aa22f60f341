import { connect, createServer, type Server } from "node:net";
import { delimiter, join } from "node:path";
import { writeKubeconfig } from "../support/kubeconfig";
import { listen, type Listening } from "../support/sockets";
import { LabCluster } from "./cluster";
import { buildImages, IMAGES } from "./images";
import { addAddress, openNetwork, sh, WORK_FOLDER } from "./machine";
import { BALANCER, BALANCER_NAME, DATA_NODE_PORT, EAST_NODES, PROBE_NODE_PORT, WEST_NODE } from "./setups";
import { splice } from "./stand-ins/splice";
import { until } from "./until";

export type Undo = () => Promise<unknown>;

/** Programs in this folder come first on the PATH of whatever is pasted. */
export const PROGRAM_FOLDER = join(WORK_FOLDER, "bin");

function relayTo(port: number): Server {
  return createServer((caller) => splice(caller, connect(port, EAST_NODES[0])));
}

/** Two real clusters, with a stand-in balancer before the target's NodePorts. The source calls, and the target exports. */
export class ClusterPair {
  readonly source: LabCluster;
  readonly target: LabCluster;
  env: { KUBECONFIG: string };
  private balancer: Listening;
  private undos: Undo[] = [];

  constructor(sourceName: string, targetName: string, targetNodes: string[]) {
    this.source = new LabCluster(sourceName, [WEST_NODE], "10.42", "10.43");
    this.target = new LabCluster(targetName, targetNodes, "10.52", "10.53");
  }

  get clusters(): LabCluster[] {
    return [this.source, this.target];
  }

  /** `archives` are loaded beside the lab's own images, and `hosts` are outside names that both clusters resolve. */
  protected async boot(archives: string[] = [], hosts: Record<string, string> = {}): Promise<void> {
    await openNetwork();
    const images = buildImages().then((own) => [own, ...archives]);
    await Promise.all(this.clusters.map((cluster) => cluster.start(images, { [BALANCER_NAME]: BALANCER, ...hosts })));
    this.env = writeKubeconfig(
      join(WORK_FOLDER, "kubeconfig"),
      Object.fromEntries(this.clusters.map((cluster) => [cluster.name, cluster.context()])),
    );
    await addAddress(BALANCER);
    await listen(relayTo(PROBE_NODE_PORT), BALANCER, 4191);
    this.balancer = await listen(relayTo(DATA_NODE_PORT), BALANCER, 4143);
  }

  /** Installs a prober as a user would. */
  async installProber({ name }: LabCluster, ...flags: string[]): Promise<void> {
    await this.paste(
      `node bin/mirrorpath.js prober manifest --image ${IMAGES.node.name} ${flags.join(" ")} | kubectl --context ${name} apply --server-side -f -`,
    );
  }

  /** Keeps a fault until it is lifted, or everything is undone. Gives the function that lifts it. */
  async fault(applied: Promise<Undo>): Promise<Undo> {
    let undo: Undo | undefined = await applied;
    const lift = async (): Promise<void> => {
      await undo?.();
      undo = undefined;
    };
    this.undos.push(lift);
    return lift;
  }

  async undoAll(): Promise<void> {
    for (const undo of this.undos.splice(0).reverse()) await undo();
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

  /** The command that runs text in a shell which has the lab's kubeconfig and programs. */
  shell(commands: string): [string, ...string[]] {
    return [
      "env",
      `KUBECONFIG=${this.env.KUBECONFIG}`,
      `KUBECACHEDIR=${WORK_FOLDER}/cache`,
      `PATH=${PROGRAM_FOLDER}${delimiter}${process.env.PATH}`,
      ...["bash", "-eo", "pipefail", "-c", commands],
    ];
  }

  /** Runs text in a shell, as a user would paste it. */
  paste(commands: string): Promise<string> {
    return sh(...this.shell(commands));
  }

  /** Waits until every workload runs its current template, with no old pod left. */
  async podsReady(seconds?: number): Promise<void> {
    await until(async () => {
      const all = async (apiVersion: string, kind: string) =>
        (await Promise.all(this.clusters.map(({ api }) => api.list(apiVersion, kind)))).flat();
      const workloads = [...(await all("apps/v1", "Deployment")), ...(await all("apps/v1", "StatefulSet"))];
      const waiting = [
        ...workloads.filter(
          ({ metadata, spec, status }) =>
            status.observedGeneration !== metadata.generation ||
            [status.replicas, status.updatedReplicas, status.readyReplicas].some(
              (count = 0) => count !== spec.replicas,
            ),
        ),
        ...(await all("v1", "Pod")).filter(({ metadata }) => metadata.deletionTimestamp),
      ];
      if (waiting.length > 0) throw new Error(`Not ready: ${waiting.map(({ metadata }) => metadata.name).join(", ")}`);
    }, seconds);
  }
}
