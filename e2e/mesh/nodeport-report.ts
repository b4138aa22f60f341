// linkerd2 issue 6983: a NodePort gateway, and clusterNetworks that list only the pods.
import { EAST_NODES, PROBE_NODE_PORT } from "../lab/setups";
import { link } from "./linking";
import type { MeshLab } from "./mesh-lab";
import { RecordingLab, type Awaited } from "./recorder";
import { APP_PORT, appService, EXPORTED, UNMESHED_CALLER } from "./workloads";

async function linkAsReported(lab: MeshLab): Promise<void> {
  await lab.target.create(appService("opaque", EXPORTED, { "config.linkerd.io/opaque-ports": String(APP_PORT) }));
  await link(lab, { gateway: "NodePort", flags: `--gateway-addresses ${EAST_NODES[0]}`, probePort: PROBE_NODE_PORT });
}

export function nodePortReportLab(release: "current" | "old"): RecordingLab {
  return new RecordingLab({ release, omitsServices: true }, linkAsReported);
}

/** A meshed caller's requests, as HTTP and as opaque TCP, and an unmeshed caller's. */
export function meshedCalls(ok: boolean): Awaited {
  return { requests: [{ ok }, { mirror: "test/opaque-east", ok }, { caller: UNMESHED_CALLER, ok: false }] };
}
