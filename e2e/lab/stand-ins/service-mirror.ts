// A STAND-IN for Linkerd's service mirror. It repairs the Endpoints of one Link's mirrors, probes the gateway and
// serves gateway_alive, by the rules in Linkerd's source. It creates no mirrors, and does not read the target.
import { lookup } from "node:dns/promises";
import { readFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { KubeApi } from "../../support/kube-api";

const name = process.argv[2];
const account = (file: string): string => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${file}`, "utf8");
const api = new KubeApi(`https://${process.env.KUBERNETES_SERVICE_HOST}`, account("ca.crt"), account("token"));

const UNPROBED = { alive: false, wasAlive: false, failures: 0, latencyMs: 0 };
let spec;
let version = "";
let state = { ...UNPROBED };
let written = "";

async function repair(): Promise<void> {
  const link = await api.call(
    "GET",
    `/apis/multicluster.linkerd.io/v1alpha3/namespaces/${account("namespace")}/links/${name}`,
  );
  // An edit of the Link starts the probe afresh.
  if (link.metadata.resourceVersion !== version) state = { ...UNPROBED };
  [spec, version] = [link.spec, link.metadata.resourceVersion];
  const answers = await Promise.all(
    spec.gatewayAddress.split(",").map((host) => lookup(host, { all: true, family: 4 }).catch(() => [])),
  );
  const addresses = answers.flat().map(({ address }) => ({ ip: address }));
  // A probe that has never passed leaves the mirrors ready.
  const isReady = state.alive || !state.wasAlive;
  const wanted = JSON.stringify([version, addresses, isReady]);
  if (addresses.length === 0 || wanted === written) return;
  for (const { metadata, spec: service } of (
    await api.call("GET", `/api/v1/services?labelSelector=mirror.linkerd.io/cluster-name=${name}`)
  ).items) {
    const isProbe = "mirror.linkerd.io/mirrored-gateway" in metadata.labels;
    const ports = service.ports.map((port) => ({
      name: port.name,
      port: Number(isProbe ? spec.probeSpec.port : spec.gatewayPort),
    }));
    const endpoints = {
      apiVersion: "v1",
      kind: "Endpoints",
      metadata: {
        name: metadata.name,
        namespace: metadata.namespace,
        annotations: { "mirror.linkerd.io/remote-gateway-identity": spec.gatewayIdentity },
      },
      subsets: [{ [isProbe || isReady ? "addresses" : "notReadyAddresses"]: addresses, ports }],
    };
    await api.create(endpoints, [409]);
    await api.patch(endpoints, endpoints);
  }
  written = wanted;
}

async function probe(): Promise<void> {
  const { port, path, failureThreshold = 3 } = spec.probeSpec;
  const [current, startedAt] = [state, Date.now()];
  const passed = await new Promise((resolve) => {
    const options = { host: `probe-${name}`, port, path, family: 4, agent: false, signal: AbortSignal.timeout(1000) };
    get(options, (response) => resolve(response.resume().statusCode === 200)).on("error", () => resolve(false));
  });
  if (passed) Object.assign(current, { alive: true, wasAlive: true, failures: 0, latencyMs: Date.now() - startedAt });
  else if (++current.failures >= Number(failureThreshold)) current.alive = false;
}

async function forever(work: () => Promise<void>): Promise<void> {
  for (;;)
    await work()
      .catch((error) => console.log(error.message))
      .then(() => sleep(500));
}

createServer((_, response) => {
  const labels = `{target_cluster_name="${name}"}`;
  response.end(`gateway_alive${labels} ${Number(state.alive)}\ngateway_latency${labels} ${state.latencyMs}\n`);
}).listen(9999);
void forever(repair);
void forever(probe);
