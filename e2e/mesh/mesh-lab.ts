import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { MULTICLUSTER } from "@/lib/scenarios/cluster";
import type { Manifest } from "@/lib/scenarios/manifest";
import { meshSettings } from "../../scripts/lab/mesh-settings.js";
import type { LabCluster } from "../lab/cluster";
import { ClusterPair, PROGRAM_FOLDER, type Undo } from "../lab/cluster-pair";
import { IMAGES } from "../lab/images";
import { BALANCER, DATA_NODE_PORT, EAST_NODES, PROBE_NODE_PORT, WEST_NODE } from "../lab/setups";
import { until } from "../lab/until";
import { certify, type Identity } from "../support/certificates";
import { sourceApps, targetApps } from "./workloads";

export const INGRESS_NAME = "tunnel.example.test";
/** The gateway's idle container, as the charts name it. The lab's own pause image takes its place. */
const PAUSE_NAMES = ["registry.k8s.io/pause:3.2", "gcr.io/google_containers/pause:3.2"];
const ROLLOUT_SECONDS = 300;

export interface MeshOptions {
  release?: "current" | "old";
  names?: [source: string, target: string];
  /** Whether the source's clusterNetworks list only its pods. */
  omitsServices?: boolean;
}

export interface LinkOptions {
  gateway: "LoadBalancer" | "NodePort" | "ClusterIP" | "none";
  /** For `linkerd multicluster link-gen`, or `link`. */
  flags?: string;
  /** The probe Service's port, if not the chart's default. */
  probePort?: number;
}

/** Two real clusters that run real Linkerd, installed with its own CLI. */
export class MeshLab extends ClusterPair {
  version: string;
  root: Identity;

  constructor(private readonly options: MeshOptions = {}) {
    super(...(options.names ?? ["west", "east"]), EAST_NODES.slice(0, 1));
  }

  /** Whether Links' controllers come from the chart, as they do from 2.18. */
  get isCurrent(): boolean {
    return this.options.release !== "old";
  }

  get controller(): string {
    return `${this.isCurrent ? "controller" : "linkerd-service-mirror"}-${this.target.name}`;
  }

  get probeService(): string {
    return `${this.isCurrent ? "probe" : "probe-gateway"}-${this.target.name}`;
  }

  /** Starts both clusters with a control plane, a prober and the applications. They are not linked yet. */
  async start(): Promise<void> {
    const { [this.options.release ?? "current"]: release, inlets } = meshSettings();
    await this.boot([...release.images, ...inlets.images], { [INGRESS_NAME]: WEST_NODE });
    mkdirSync(PROGRAM_FOLDER);
    symlinkSync(release.cli, join(PROGRAM_FOLDER, "linkerd"));
    this.version = (await this.paste("linkerd version --client --short")).trim();
    this.root = await certify("CN=root.linkerd.cluster.local");
    await Promise.all(this.clusters.map((cluster) => this.installLinkerd(cluster)));
    await this.podsReady();
    await Promise.all(this.clusters.map((cluster) => this.injectorReady(cluster)));
    await this.source.create(...sourceApps());
    await this.target.create(...targetApps());
    await this.podsReady();
    // Linkerd's check runs on this node, and must resolve what a Link's controller does.
    const { main } = this.source;
    await main.run("mount", "--bind", main.file("resolv.conf", `nameserver ${main.address}\n`), "/etc/resolv.conf");
  }

  podsReady(): Promise<void> {
    return super.podsReady(ROLLOUT_SECONDS);
  }

  /** The flags that give a cluster a new issuer under a root, and that root alone to trust. */
  async identityFlags({ main }: LabCluster, root: Identity, notAfter?: Date): Promise<string> {
    const issuer = await certify("CN=identity.linkerd.cluster.local", { issuer: root, isAuthority: true, notAfter });
    return [
      `--identity-trust-anchors-file ${main.file("root.crt", root.cert)}`,
      `--identity-issuer-certificate-file ${main.file("issuer.crt", issuer.cert)}`,
      `--identity-issuer-key-file ${main.file("issuer.key", issuer.sec1Key)}`,
    ].join(" ");
  }

  private async installLinkerd(cluster: LabCluster): Promise<void> {
    const { name, podRange } = cluster;
    for (const pause of PAUSE_NAMES) await cluster.nameImage(IMAGES.pause.name, pause);
    const values = [
      "disableHeartBeat=true",
      "proxyInit.iptablesMode=nft",
      ...(this.options.omitsServices && cluster === this.source ? [`clusterNetworks=${podRange}`] : []),
    ];
    await this.paste(`
      linkerd --context ${name} install --crds ${this.isCurrent ? "--set installGatewayAPI=true" : ""} | kubectl --context ${name} apply --server-side -f -
      kubectl --context ${name} wait --for=condition=Established crd --all
      linkerd --context ${name} install ${await this.identityFlags(cluster, this.root)} --set ${values.join(",")} | kubectl --context ${name} apply -f -
    `);
  }

  /** An injector's pod is ready before its Service leads to it, and a pod that is made in between gets no proxy. */
  async injectorReady({ name }: LabCluster): Promise<void> {
    const trial = "run trial --image=trial --annotations=linkerd.io/inject=enabled --dry-run=server -o yaml";
    await until(() => this.paste(`kubectl --context ${name} ${trial} | grep "name: linkerd-proxy"`));
  }

  /** Installs the multicluster extension in both clusters, and links the source to the target. */
  async link({ gateway, flags = "", probePort }: LinkOptions): Promise<void> {
    const [source, target] = this.clusters.map(({ name }) => name);
    const nodePorts = `--set gateway.nodePort=${DATA_NODE_PORT},gateway.probe.nodePort=${PROBE_NODE_PORT}`;
    const exposure =
      gateway === "none"
        ? "--gateway=false"
        : `--gateway-service-type ${gateway} ${gateway === "ClusterIP" ? "" : nodePorts}`;
    const values = `enableHeadlessServices=true${probePort ? `,${this.isCurrent ? "controllers[0]." : ""}gateway.probe.port=${probePort}` : ""}`;
    const controller = `--set 'controllers[0].link.ref.name=${target},controllers[0].gateway.enabled=${gateway !== "none"},controllers[0].${values}'`;
    // The CLI refuses a cluster whose clusterNetworks omit its Services, which it did not when that was reported.
    const unchecked = this.options.omitsServices ? "--ignore-cluster" : "";
    await this.paste(`
      linkerd --context ${target} multicluster install ${exposure} | kubectl --context ${target} apply -f -
      linkerd --context ${source} multicluster install --gateway=false ${unchecked} ${this.isCurrent ? controller : ""} | kubectl --context ${source} apply -f -
    `);
    if (gateway === "LoadBalancer") {
      const service = {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "linkerd-gateway", namespace: MULTICLUSTER },
      };
      const status = { loadBalancer: { ingress: [{ ip: BALANCER, ipMode: "Proxy" }] } };
      await this.target.api.patch(service, { status }, "/status");
    }
    const command = this.isCurrent ? "link-gen" : `link --set ${values}`;
    await until(() =>
      this.paste(
        `linkerd --context ${target} multicluster ${command} --cluster-name ${target} ${gateway === "none" ? "--gateway=false" : ""} ${flags} | kubectl --context ${source} apply -f -`,
      ),
    );
    await this.installProbers();
  }

  async installProbers(): Promise<void> {
    for (const cluster of this.clusters) await this.installProber(cluster, "--link-credentials");
    await this.podsReady();
  }

  /** Adds objects until everything is undone. */
  add(cluster: LabCluster, ...objects: Manifest[]): Promise<Undo> {
    const remove = async (): Promise<void> => {
      for (const object of objects.toReversed()) await cluster.api.delete(object);
    };
    return this.fault(cluster.create(...objects).then(() => remove));
  }

  /** Runs commands now, and others when the fault is lifted. */
  change(commands: string, undo: string): Promise<Undo> {
    return this.fault(this.paste(commands).then(() => () => this.paste(undo)));
  }

  /** Waits until the controller has logged these texts since it last read its Link. */
  async controllerLogs(...texts: string[]): Promise<void> {
    await until(async () => {
      const log = await this.paste(
        `kubectl --context ${this.source.name} -n ${MULTICLUSTER} logs deployment/${this.controller} -c controller`,
      );
      const latest = log.slice(log.lastIndexOf("Got updated link"));
      if (!texts.every((text) => latest.includes(text)))
        throw new Error(`The controller has not logged ${texts.join(", ")}.`);
    });
  }

  /** Waits until the controller has looked a headless Service up again, and written its pod into the mirror. */
  async mirrorFollows(namespace: string, service: string): Promise<void> {
    await until(async () => {
      const all = await this.source.api.list("v1", "Endpoints");
      const addressOf = (space: string, name: string): string => {
        const [subset] = all.find(({ metadata }) => metadata.namespace === space && metadata.name === name).subsets;
        return (subset.addresses ?? subset.notReadyAddresses)[0].ip;
      };
      if (addressOf(namespace, service) !== addressOf("test", `podinfo-${this.target.name}`))
        throw new Error("The mirror has not followed.");
    }, 120);
  }

  /** What `linkerd multicluster check` says: whether it passes, and the checks that fail. */
  async linkerdCheck(): Promise<{ passed: boolean; failed: string[] }> {
    const command = `linkerd --context ${this.source.name} multicluster check --wait=3s --output=json || true`;
    const { success, categories } = JSON.parse(await this.source.main.run(...this.shell(command)));
    const failed = categories.flatMap(({ checks }) => checks).filter(({ result }) => result === "error");
    return { passed: success, failed: failed.map(({ description }) => description) };
  }
}
