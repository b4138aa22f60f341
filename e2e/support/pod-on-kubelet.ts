import type { Server } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openSource } from "@/server/sources/open";
import { TOKENS, type ApiServer } from "./api-server";
import { writeKubeconfig } from "./kubeconfig";
import { listen } from "./sockets";

/** Starts a stand-in for a kubelet, puts a pod on its node, and opens the cluster as `west`. */
export async function podOnKubelet(server: ApiServer, kubelet: Server, folder: string, token = TOKENS.admin) {
  const { port, close } = await listen(kubelet);
  onTestFinished(close);

  const name = `on-${port}`;
  const status = {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
  };
  await server.api.create({ apiVersion: "v1", kind: "Node", metadata: { name }, status });
  const spec = { nodeName: name, containers: [{ name: "controller", image: "none" }] };
  const pod = { apiVersion: "v1", kind: "Pod", metadata: { namespace: "default", name }, spec };
  await server.api.create(pod);
  const west = { cluster: server.entry, user: { token } };
  const { KUBECONFIG: kubeconfig } = writeKubeconfig(join(folder, "kubeconfig"), { west });
  const options = { kubeconfig, context: ["west"], target: {}, from: [], clusterName: "west", timeout: 30 };
  const source = await openSource(options, { watch: false, readsEvents: false });
  onTestFinished(() => source.stop());
  await source.settled();
  return { source, pod };
}
