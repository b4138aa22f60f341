// Makes a machine a Kubernetes node: containerd, the kubelet and kube-proxy.
import { mkdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cgroupHierarchies } from "../../scripts/lab/cgroups.js";
import { IMAGES } from "./images";
import { LAB_FOLDER, type Machine } from "./machine";
import { until } from "./until";

/** The kubelet writes these, and no namespace holds them. It gets private copies, so the real ones stay as they are. */
const MACHINE_WIDE_SETTINGS = [
  "vm/overcommit_memory",
  "vm/panic_on_oom",
  "kernel/panic",
  "kernel/panic_on_oops",
  "kernel/keys/root_maxkeys",
  "kernel/keys/root_maxbytes",
];

export interface NodeOptions {
  kubeconfig: string;
  clusterPods: string;
  ownPods: string;
  dns: string;
  /** The image archives to load. A node without any is tainted, and only routes. */
  images: string[];
}

function startContainerd(machine: Machine, ownPods: string): void {
  const bridge = {
    type: "bridge",
    bridge: "cni0",
    isDefaultGateway: true,
    ipMasq: true,
    hairpinMode: true,
    ipam: { type: "host-local", subnet: ownPods },
  };
  mkdirSync(join(machine.folder, "cni"));
  machine.file("cni/pods.conflist", { cniVersion: "0.4.0", name: "pods", plugins: [bridge] });
  const config = `
    version = 2
    disabled_plugins = ["io.containerd.internal.v1.opt"]
    [plugins."io.containerd.grpc.v1.cri"]
    sandbox_image = "${IMAGES.pause.name}"
    disable_apparmor = true
    disable_hugetlb_controller = true
    restrict_oom_score_adj = true
    cni = { bin_dir = "/usr/lib/cni", conf_dir = "${machine.folder}/cni" }
  `;
  machine.daemon("containerd", "--config", machine.file("containerd.toml", config));
}

function kubeletConfig({ name }: Machine, { dns, images }: NodeOptions): object {
  const cgroupRoot = `/${basename(LAB_FOLDER)}/${name}`;
  for (const hierarchy of cgroupHierarchies()) mkdirSync(hierarchy + cgroupRoot, { recursive: true });
  return {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
    cgroupRoot,
    enforceNodeAllocatable: [],
    clusterDNS: [dns],
    clusterDomain: "cluster.local",
    resolvConf: "",
    failSwapOn: false,
    oomScoreAdj: 0,
    evictionHard: { "nodefs.available": "0%", "imagefs.available": "0%" },
    imageGCHighThresholdPercent: 100,
    volumePluginDir: "/var/lib/volume-plugins",
    registerWithTaints: images.length > 0 ? [] : [{ key: "lab/routes-only", effect: "NoSchedule" }],
  };
}

export async function startNode(machine: Machine, options: NodeOptions): Promise<void> {
  const { kubeconfig, clusterPods, ownPods, images } = options;
  for (const setting of MACHINE_WIDE_SETTINGS) {
    const real = `/proc/sys/${setting}`;
    await machine.run("mount", "--bind", machine.file(basename(setting), readFileSync(real, "utf8")), real);
  }
  await machine.script("echo 1 >/proc/sys/net/ipv4/ip_forward; echo 1 >/proc/sys/net/bridge/bridge-nf-call-iptables");
  startContainerd(machine, ownPods);
  await until(() => machine.run("ctr", "version"));
  for (const archive of images) await machine.run("ctr", "--namespace=k8s.io", "images", "import", archive);
  machine.daemon(
    "kubelet",
    `--config=${machine.file("kubelet.json", kubeletConfig(machine, options))}`,
    `--kubeconfig=${kubeconfig}`,
    `--node-ip=${machine.address}`,
  );
  machine.daemon(
    "kube-proxy",
    `--kubeconfig=${kubeconfig}`,
    `--cluster-cidr=${clusterPods}`,
    // Zeroes leave the machine's own settings alone.
    ...[
      "oom-score-adj",
      "conntrack-max-per-core",
      "conntrack-tcp-timeout-established",
      "conntrack-tcp-timeout-close-wait",
    ].map((flag) => `--${flag}=0`),
  );
}
