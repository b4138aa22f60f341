// A pair of API servers whose Link holds real credentials, with what Linkerd's remote-access role grants.
import { spawn, type ChildProcess } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { afterAll, beforeAll } from "vitest";
import { clusterWideRules } from "@/lib/model/permissions";
import { MULTICLUSTER } from "../scenarios/cluster";
import { loadBalancerPair, type Pair } from "../scenarios/pairs";
import { TOKENS, type ApiServer } from "./api-server";
import { installLinkCrd, ServerPair } from "./server-pair";

/** Makes the built program callable by its name in pasted commands. */
export const MIRRORPATH = `mirrorpath() { '${process.execPath}' '${resolve("bin/mirrorpath.js")}' "$@"; }`;

const RBAC = "rbac.authorization.k8s.io";
const reading = (group, ...resources) => ({ apiGroups: [group], resources, verbs: ["get", "list", "watch"] });

const REMOTE_ACCESS = [
  reading("", "services", "endpoints", "pods"),
  reading("discovery.k8s.io", "endpointslices"),
  reading("policy.linkerd.io", "servers"),
  reading("apps", "replicasets"),
  reading("batch", "jobs"),
  { apiGroups: [""], resources: ["configmaps"], resourceNames: ["linkerd-config"], verbs: ["get"] },
  { apiGroups: [""], resources: ["events"], verbs: ["create", "patch"] },
];

export function kubeconfigOf(name: string, cluster: object, user: object): string {
  return JSON.stringify({
    "current-context": name,
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
  });
}

async function tokenWith({ api }: ApiServer, name: string, rules: object[]): Promise<string> {
  const account = { name, namespace: MULTICLUSTER };
  const binding = {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
    subjects: [{ kind: "ServiceAccount", ...account }],
  };
  await api.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: account }, [409]);
  await api.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata: { name }, rules }, [409]);
  await api.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRoleBinding", metadata: { name }, ...binding }, [409]);
  return (await api.call("POST", `/api/v1/namespaces/${MULTICLUSTER}/serviceaccounts/${name}/token`, {})).status.token;
}

export class FarSidePair extends ServerPair {
  /** A kubeconfig that lacks the target, as a pod's does. */
  readonly callerOnly = { KUBECONFIG: join(this.folder, "caller-only") };

  constructor() {
    super();
    let tokenController: ChildProcess;
    beforeAll(() => {
      writeFileSync(this.callerOnly.KUBECONFIG, kubeconfigOf("west", this.source.entry, { token: TOKENS.admin }));
      const file = (name: string): string => join(this.folder, "target", name);
      writeFileSync(file("kubeconfig"), kubeconfigOf("east", this.target.entry, { token: TOKENS.admin }));
      const flags = [
        `--kubeconfig=${file("kubeconfig")}`,
        "--controllers=serviceaccount-token-controller",
        `--service-account-private-key-file=${file("api.key")}`,
        `--root-ca-file=${file("ca.crt")}`,
        "--leader-elect=false",
        "--secure-port=0",
      ];
      tokenController = spawn("kube-controller-manager", flags, { stdio: "ignore" });
    });
    afterAll(() => void tokenController?.kill("SIGKILL"));
  }

  /** Loads the pair, and gives its Link credentials that work. Returns their token. */
  async link(pair: Pair): Promise<string> {
    await this.load(pair);
    const token = await tokenWith(this.target, "remote-access", REMOTE_ACCESS);
    await this.setCredentials("east", kubeconfigOf("east", this.target.entry, { token }));
    return token;
  }

  async setCredentials(link: string, kubeconfig: string, { api } = this.source): Promise<void> {
    const secret = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: `cluster-credentials-${link}`, namespace: MULTICLUSTER },
      type: "mirror.linkerd.io/remote-kubeconfig",
      data: { kubeconfig: btoa(kubeconfig) },
    };
    await api.create(secret, [409]);
    await api.patch(secret, { data: secret.data });
  }

  /** A token that reads everything in the calling cluster but Secrets. */
  readerOfCaller(): Promise<string> {
    return tokenWith(this.source, "reader", clusterWideRules());
  }

  /** Gives the target a Link of its own, to a cluster that is not read. */
  async linkOnward(): Promise<void> {
    const link = loadBalancerPair().source.find("Link", "east");
    const spec = { ...link.spec, targetClusterName: "onward", clusterCredentialsSecret: "cluster-credentials-onward" };
    const cluster = { ...this.source.entry, server: `${this.source.api.url}/onward` };
    await installLinkCrd(this.target.api);
    await this.setCredentials("onward", kubeconfigOf("onward", cluster, { token: "onward" }), this.target);
    await this.target.api.create({
      ...link,
      metadata: { name: "onward", namespace: MULTICLUSTER },
      spec: { ...spec, gatewayAddress: "203.0.113.99" },
    });
  }
}
