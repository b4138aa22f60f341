// What a hub reaches by port-forward in each cluster: STAND-INS for its prober and for its controllers' metrics.
import { createServer, type Server } from "node:http";
import { json } from "node:stream/consumers";
import { ingest } from "@/lib/ingest/ingest";
import { CONTROLLER_METRICS_PORT } from "@/lib/model/linkerd-keys";
import type { Pod } from "@/lib/model/objects";
import { probeKey, type Observation, type ProbeTarget } from "@/lib/model/probe";
import type { SampleCluster } from "@/e2e/scenarios/cluster";
import { namespace, type Manifest } from "@/e2e/scenarios/manifest";
import type { Identity } from "@/e2e/support/certificates";
import { listen } from "@/e2e/support/sockets";
import { standInDataPort, standInProbePort } from "@/e2e/support/stand-in-gateway";
import { relayMetrics } from "@/server/prober/proxy-relay";
import { probe } from "@/server/probes/probe";
import {
  METRICS_ROUTE,
  PROBER_LABELS,
  PROBER_NAME,
  PROBER_NAMESPACE,
  PROBER_PORT,
  TRAFFIC_LABELS,
} from "@/server/probes/prober-protocol";
import { nodeOf, objectIn } from "./fleets/fleet";
import { standInKubelet } from "./kubelets";
import { addAddresses } from "./network";
import { load, type Stage } from "./stage";

const KUBELET_PORT = 10250;
const KEEP_ALIVE = { keepAliveTimeout: 120_000 };

/**
 * It runs the real probes. But real probers have processors of their own, so a probe that has passed is repeated as a
 * bare connection, for as long as that passes too.
 */
function standInProber(cluster: SampleCluster, { cert: roots }: Identity): Server {
  const passes = new Map<string, Observation>();
  const observe = async (target: ProbeTarget): Promise<Observation> => {
    const [key, settings] = [probeKey(target), { roots, isInside: false }];
    const known = passes.get(key);
    const seen = await probe(known ? { ...target, type: "connect" } : target, settings);
    if (seen.outcome !== "passed") passes.delete(key);
    else if (known) return { ...known, ...seen, detail: known.detail };
    else if (!seen.retried) passes.set(key, seen);
    return seen;
  };
  return createServer(KEEP_ALIVE, async (request, response) => {
    const asked = (await json(request)) as ProbeTarget & { namespace: string; name: string };
    if (request.url !== METRICS_ROUTE) return response.end(JSON.stringify(await observe(asked)));
    const pod = ingest(objectIn(cluster, "Pod", asked.namespace, asked.name)) as Pod;
    return relayMetrics(pod, response).catch(() => response.destroy());
  });
}

function proberPod({ name }: SampleCluster): Manifest {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: PROBER_NAMESPACE, name: PROBER_NAME, labels: { ...PROBER_LABELS, ...TRAFFIC_LABELS } },
    spec: { nodeName: `${name}-node-1`, containers: [{ name: "prober", image: "none" }] },
    status: { phase: "Running", conditions: [{ type: "Ready", status: "True" }] },
  };
}

/** Gives the stage on which mirrorpath is a hub: it dials nothing but the API servers. */
export async function withProbers(stage: Stage): Promise<Stage> {
  const { fleet, apiOf, root } = stage;
  const beliefs = fleet.clusters.map(({ name }) => `gateway_alive{target_cluster_name="${name}"} 1\n`).join("");
  const controllers = await listen(createServer(KEEP_ALIVE, (_, response) => response.end(beliefs)));
  for (const [index, cluster] of fleet.clusters.entries()) {
    const prober = await listen(standInProber(cluster, root));
    const onLoopback = new Map([
      [PROBER_PORT, prober.port],
      [CONTROLLER_METRICS_PORT, controllers.port],
    ]);
    const kubelet = await standInKubelet(({ namespace: space, name }, port) => {
      const own = onLoopback.get(port);
      return own
        ? { host: "127.0.0.1", port: own }
        : { host: String(objectIn(cluster, "Pod", space, name).status?.podIP), port };
    });
    await listen(kubelet, nodeOf(index), KUBELET_PORT);
    await load(apiOf(cluster), [namespace(PROBER_NAMESPACE), proberPod(cluster)]);
    // From inside, the gateway's pod and NodePorts are probed too.
    const podIp = String(cluster.find("Pod", "linkerd-gateway").status?.podIP);
    addAddresses([podIp]);
    await listen(await standInDataPort(root), podIp, 4143);
    await listen(await standInDataPort(root), nodeOf(index), 31500);
    await listen(standInProbePort(), nodeOf(index), 31501);
  }
  return { ...stage, flags: [...stage.flags, "--probes", "pod", "--traffic", "on"] };
}
