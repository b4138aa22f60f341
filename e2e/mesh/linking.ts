// Installs the multicluster extension and links the clusters, with the commands of each release.
import { MULTICLUSTER } from "../scenarios/cluster";
import { BALANCER, DATA_NODE_PORT, PROBE_NODE_PORT, WEST_NODE } from "../lab/setups";
import { until } from "../lab/until";
import type { MeshLab } from "./mesh-lab";

export interface LinkOptions {
  gateway: keyof typeof EXPOSURES;
  /** For `linkerd multicluster link-gen`, or `link`. */
  flags?: string;
  /** The probe Service's port. */
  probePort?: number;
}

const NODE_PORTS = `--set gateway.nodePort=${DATA_NODE_PORT},gateway.probe.nodePort=${PROBE_NODE_PORT}`;
const NO_GATEWAY = "--gateway=false";
const EXPOSURES = {
  LoadBalancer: `--gateway-service-type LoadBalancer ${NODE_PORTS}`,
  NodePort: `--gateway-service-type NodePort ${NODE_PORTS}`,
  ClusterIP: "--gateway-service-type ClusterIP",
  none: NO_GATEWAY,
};

/** Does what a cloud's controller would for the lab's balancer. */
async function publishBalancer({ target }: MeshLab): Promise<void> {
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "linkerd-gateway", namespace: MULTICLUSTER } };
  const status = { loadBalancer: { ingress: [{ ip: BALANCER, ipMode: "Proxy" }] } };
  await target.api.patch(service, { status }, "/status");
}

export async function link(lab: MeshLab, { gateway, flags = "", probePort = 4191 }: LinkOptions): Promise<void> {
  const [source, target] = lab.clusters.map(({ name }) => name);
  const apply = (from: string, to: string, ...words: string[]): Promise<string> =>
    lab.paste(`linkerd --context ${from} multicluster ${words.join(" ")} | kubectl --context ${to} apply -f -`);
  const values = ["enableHeadlessServices=true", `gateway.probe.port=${probePort}`];
  const inChart = [`link.ref.name=${target}`, `gateway.enabled=${gateway !== "none"}`, ...values].map(
    (value) => `--set 'controllers[0].${value}'`,
  );
  // The CLI refuses a cluster whose clusterNetworks omit its Services, which it did not when that was reported.
  const unchecked = lab.options.omitsServices ? ["--ignore-cluster"] : [];

  await apply(target, target, "install", EXPOSURES[gateway]);
  await apply(source, source, "install", NO_GATEWAY, ...unchecked, ...(lab.isCurrent ? inChart : []));
  if (gateway === "LoadBalancer") await publishBalancer(lab);
  const command = lab.isCurrent ? "link-gen" : `link --set ${values.join(",")}`;
  await until(() =>
    apply(target, source, command, `--cluster-name ${target}`, gateway === "none" ? NO_GATEWAY : "", flags),
  );
  await lab.installProbers();
}

/** Links the target to the source as well, through a NodePort gateway there. */
export async function linkBack(lab: MeshLab): Promise<void> {
  const [source, target] = lab.clusters.map(({ name }) => name);
  const controllerFor = (name: string, probePort: number): string =>
    `--set 'controllers[0].link.ref.name=${name},controllers[0].gateway.probe.port=${probePort}'`;
  await lab.paste(`
    linkerd --context ${source} multicluster install ${EXPOSURES.NodePort} ${controllerFor(target, 4191)} | kubectl --context ${source} apply -f -
    linkerd --context ${target} multicluster install ${EXPOSURES.LoadBalancer} ${controllerFor(source, PROBE_NODE_PORT)} | kubectl --context ${target} apply -f -
  `);
  await until(() =>
    lab.paste(
      `linkerd --context ${source} multicluster link-gen --cluster-name ${source} --gateway-addresses ${WEST_NODE} | kubectl --context ${target} apply -f -`,
    ),
  );
  await lab.podsReady();
}
