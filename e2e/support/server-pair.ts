import { join } from "node:path";
import { afterAll, beforeAll, expect, vi } from "vitest";
import type { Step } from "@/lib/model/report";
import type { SampleCluster } from "../scenarios/cluster";
import type { Pair } from "../scenarios/pairs";
import { ApiServer, TOKENS } from "./api-server";
import type { KubeApi } from "./kube-api";
import { writeKubeconfig, type ContextEntry } from "./kubeconfig";
import { linkCrd, policyCrds } from "./crds";
import { diagnoseJson, runProgram, scratchFolder } from "./programs";
import { loadedObjects, runStandInControllers } from "./stand-in-controllers";

async function installCrd(api: KubeApi, crd: ReturnType<typeof linkCrd>): Promise<void> {
  const { group, versions, names } = crd.spec;
  const served = (timeout: number) =>
    vi.waitFor(() => api.call("GET", `/apis/${group}/${versions[0].name}/${names.plural}`), { timeout });
  await vi.waitFor(() => api.create(crd), { timeout: 30_000 });
  await served(15_000).catch(async () => {
    // On busy cores a new CRD can stay unserved. An edit has the server's controllers look at it again.
    await api.patch(crd, { metadata: { annotations: { edited: "true" } } });
    await served(60_000);
  });
}

export function installLinkCrd(api: KubeApi, versions?: string[]): Promise<void> {
  return installCrd(api, linkCrd(versions));
}

async function installPolicyCrds(api: KubeApi): Promise<void> {
  for (const crd of policyCrds()) await installCrd(api, crd);
}

async function load(api: KubeApi, { serviceRange, objects }: SampleCluster): Promise<void> {
  await Promise.all((await loadedObjects(api)).map((object) => api.delete(object)));
  const range = {
    apiVersion: "networking.k8s.io/v1",
    kind: "ServiceCIDR",
    metadata: { name: serviceRange.replace(/\W/g, "-") },
    spec: { cidrs: [serviceRange] },
  };
  const namespaces = objects.filter(({ kind }) => kind === "Namespace");
  await Promise.all([range, ...namespaces].map((object) => api.create(object, [409])));
  const declared = objects.filter(
    ({ kind, metadata }) =>
      !["Namespace", "Pod", "Endpoints", "Lease"].includes(kind) && metadata.name !== "kubernetes",
  );
  // The server takes a moment to learn of a new range, and to free the addresses and ports of deleted Services.
  await Promise.all(declared.map((object) => vi.waitFor(() => api.create(object), { timeout: 20_000 })));
  await runStandInControllers(api);
}

/** Two real API servers, started for a test file, into which sample pairs are loaded. */
export class ServerPair {
  readonly folder = scratchFolder();
  readonly source = new ApiServer(join(this.folder, "source"));
  readonly target = new ApiServer(join(this.folder, "target"));
  env: { KUBECONFIG: string };

  constructor() {
    beforeAll(async () => {
      await Promise.all([this.source.start(), this.target.start()]);
      await installLinkCrd(this.source.api);
      await Promise.all([installPolicyCrds(this.source.api), installPolicyCrds(this.target.api)]);
    });
    afterAll(() => Promise.all([this.source.stop(), this.target.stop()]));
  }

  admin(server: ApiServer): ContextEntry {
    return { cluster: server.entry, user: { token: TOKENS.admin } };
  }

  /** Replaces what the servers hold, and names their contexts after the pair's clusters. */
  async load({ source, target }: Pair): Promise<void> {
    await Promise.all([load(this.source.api, source), load(this.target.api, target)]);
    this.env = writeKubeconfig(join(this.folder, "kubeconfig"), {
      [source.name]: this.admin(this.source),
      [target.name]: this.admin(this.target),
    });
  }

  /** Probes are off: the samples hold addresses that are not ours. */
  diagnose(args: string[] = [], env = this.env) {
    return diagnoseJson(["--probes", "off", ...args], env);
  }

  /** Runs text in a shell as a user would paste it, while the stand-in controllers keep up. */
  async paste(commands: string): Promise<void> {
    let ran;
    const running = runProgram("sh", ["-ec", commands], this.env).then((result) => (ran = result));
    const catchUp = () => Promise.all([runStandInControllers(this.source.api), runStandInControllers(this.target.api)]);
    while (!ran) await Promise.race([running, new Promise((resolve) => setTimeout(resolve, 500))]).then(catchUp);
    await catchUp();
    expect(ran, commands).toMatchObject({ status: 0 });
  }

  async run(steps: Step[]): Promise<void> {
    await this.paste(steps.map(({ command }) => command).join("\n"));
  }
}
