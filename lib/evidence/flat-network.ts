// On a flat network callers dial the target's pods, so that is where a handshake goes.
import { unique, uniqueBy } from "../collections";
import { memoize } from "../memo";
import { isReady, podIps } from "../cluster/pods";
import { PROXY_INBOUND_PORT } from "../model/linkerd-keys";
import { proxyIdentity } from "../linkerd/proxy";
import type { Pod } from "../model/objects";
import { isHostName } from "../net/ip";
import { flatMirrors, peersOf } from "../trace/mirrors";
import type { LinkPath } from "../trace/types";
import type { Checkpoint } from "./checkpoints";

const MOST_NODES = 8;

export interface PodCheckpoint extends Checkpoint {
  pod: Pod;
}

/** Routes are set node by node, so one pod stands for its node. The port is its proxy's own, never the application's. */
export const podCheckpoints = memoize((path: LinkPath): PodCheckpoint[] => {
  const pods = unique(flatMirrors(path).flatMap(peersOf)).filter(isReady);
  const checkpoints = pods.flatMap((pod): PodCheckpoint[] => {
    const [host] = podIps(pod);
    const identity = proxyIdentity(pod);
    if (host === undefined || identity === undefined || !isHostName(identity)) return [];
    const target = { type: "handshake" as const, cluster: path.source.name, host, port: PROXY_INBOUND_PORT, identity };
    return [{ role: "pod", lane: "traffic", hop: "pods", target, pod }];
  });
  return uniqueBy(checkpoints, ({ pod }) => pod.spec.nodeName).slice(0, MOST_NODES);
});
