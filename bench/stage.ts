// Real API servers that hold the fleet, and STAND-IN gateways that answer its probes.
import { connect, createServer } from "node:net";
import { join } from "node:path";
import pLimit from "p-limit";
import { splice } from "@/e2e/lab/stand-ins/splice";
import { until } from "@/e2e/lab/until";
import { ApiServer, TOKENS } from "@/e2e/support/api-server";
import { certify, type Identity } from "@/e2e/support/certificates";
import { linkCrd, policyCrds } from "@/e2e/support/crds";
import type { KubeApi } from "@/e2e/support/kube-api";
import { writeKubeconfig } from "@/e2e/support/kubeconfig";
import { listen } from "@/e2e/support/sockets";
import { standInDataPort, standInProbePort } from "@/e2e/support/stand-in-gateway";
import type { SampleCluster } from "@/e2e/scenarios/cluster";
import type { Manifest } from "@/e2e/scenarios/manifest";
import { gatewayOf, nodeOf, type Fleet } from "./fleets/fleet";
import { prepareNetwork } from "./network";

const FLOW = "benchmark";

/** mirrorpath and its peers all read as `viewer`, whose requests the API server then counts apart. */
const READER = [
  {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "reader" },
    rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list", "watch"] }],
  },
  {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name: "reader" },
    roleRef: { kind: "ClusterRole", name: "reader" },
    subjects: [{ kind: "User", name: "viewer" }],
  },
  {
    apiVersion: "flowcontrol.apiserver.k8s.io/v1",
    kind: "FlowSchema",
    metadata: { name: FLOW },
    spec: {
      priorityLevelConfiguration: { name: "global-default" },
      rules: [
        {
          subjects: [{ kind: "User", user: { name: "viewer" } }],
          resourceRules: [{ verbs: ["*"], apiGroups: ["*"], resources: ["*"], namespaces: ["*"], clusterScope: true }],
          nonResourceRules: [{ verbs: ["*"], nonResourceURLs: ["*"] }],
        },
      ],
    },
  },
];

export interface Stage<Own extends Fleet = Fleet> {
  fleet: Own;
  /** An administrator's client. */
  apiOf: (cluster: SampleCluster | undefined) => KubeApi;
  env: NodeJS.ProcessEnv;
  /** The flags with which mirrorpath reads and probes the whole fleet. Reading proxies is measured apart. */
  flags: string[];
  folder: string;
  /** Every cluster trusts it. */
  root: Identity;
}

export async function load(api: KubeApi, objects: Manifest[]): Promise<void> {
  const limit = pLimit(8);
  const isEarly = ({ kind }: Manifest): boolean => ["Namespace", "CustomResourceDefinition"].includes(kind);
  for (const batch of [objects.filter(isEarly), objects.filter((object) => !isEarly(object))])
    await limit.map(batch, (object) => until(() => api.create(object, [409])));
}

/** How many requests `viewer` has sent to all clusters. */
export async function requestCount({ fleet, apiOf }: Stage): Promise<number> {
  const pattern = new RegExp(`^apiserver_flowcontrol_dispatched_requests_total{flow_schema="${FLOW}".*} (\\S+)`, "m");
  const pages: string[] = await Promise.all(fleet.clusters.map((cluster) => apiOf(cluster).call("GET", "/metrics")));
  return pages.reduce((sum, page) => sum + Number(pattern.exec(page)?.[1]), 0);
}

async function answerProbes(target: number, { api }: ApiServer, root: Identity): Promise<void> {
  const toApi = createServer((client) => splice(client, connect(Number(new URL(api.url).port), "127.0.0.1")));
  await listen(toApi, nodeOf(target), 6443);
  await listen(await standInDataPort(root), gatewayOf(target), 4143);
  await listen(standInProbePort(), gatewayOf(target), 4191);
}

/** Each server joins `started` before it starts, so that the caller can stop it whatever happens. */
export async function setStage<Own extends Fleet>(
  fleetWith: (roots: string) => Own,
  folder: string,
  started: ApiServer[],
): Promise<Stage<Own>> {
  console.error("Loading the fleet.");
  const root = await certify("CN=root.linkerd.cluster.local");
  const fleet = fleetWith(root.cert);
  prepareNetwork(fleet.targets.flatMap((_, target) => [gatewayOf(target), nodeOf(target)]));
  const contexts = {};
  const apis = new Map<SampleCluster | undefined, KubeApi>();
  for (const cluster of fleet.clusters) {
    const { name, objects } = cluster;
    const server = new ApiServer(join(folder, name));
    started.push(server);
    await server.start();
    const own = objects.filter(({ metadata }) => metadata.name !== "kubernetes");
    await load(server.api, [linkCrd(), ...policyCrds(), ...READER, ...own] as Manifest[]);
    if (fleet.targets.includes(cluster)) await answerProbes(fleet.targets.indexOf(cluster), server, root);
    apis.set(cluster, server.api);
    Object.assign(contexts, { [name]: { cluster: server.entry, user: { token: TOKENS.viewer } } });
  }
  return {
    fleet,
    apiOf: (cluster) => {
      const api = apis.get(cluster);
      if (!api) throw new Error("The fleet has no such cluster.");
      return api;
    },
    env: { PATH: process.env.PATH, HOME: folder, ...writeKubeconfig(join(folder, "kubeconfig"), contexts) },
    flags: ["--probes", "direct", "--traffic", "off", ...fleet.clusters.flatMap(({ name }) => ["--context", name])],
    folder,
    root,
  };
}
