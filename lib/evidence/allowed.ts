// What a prober agrees to dial. It judges from its own cluster's objects, and trusts nothing in the question.
import { present } from "../collections";
import { backendsOf } from "../cluster/endpoints";
import { nodeWithAddress } from "../cluster/nodes";
import { publishedAddresses } from "../cluster/services";
import { ClusterView } from "../cluster/view";
import { gatewayPodPort, gatewaysOf, type Gateway } from "../linkerd/gateway";
import { PROBE_PATH, PROXY_INBOUND_PORT } from "../model/linkerd-keys";
import { meshOf } from "../linkerd/mesh";
import { mirrorsOf } from "../linkerd/mirror";
import { trustBundleOf } from "../linkerd/roots";
import { qualifiedName } from "../model/objects";
import { probeKey, type ProbeTarget } from "../model/probe";
import { usesRemoteDiscovery } from "../model/references";
import { snapshotOf, type ClusterSnapshot } from "../model/snapshot";
import { inNetworks, isHostName } from "../net/ip";
import { tunnelClients } from "../trace/flavours/inlets/ends";
import { forwardsToGateway } from "../trace/flavours/inlets/find-tunnel";
import { planProbes } from "./plan";
import { requestTarget } from "./requests";

function isOwnGateway(gateway: Gateway, { type, host, port, path, identity }: ProbeTarget): boolean {
  const { cluster, service, ports } = gateway;
  const isHandshake = type === "handshake" && isHostName(identity ?? "");
  if (!isHandshake && (type !== "http" || path !== (service.metadata.annotations?.[PROBE_PATH] ?? "/ready")))
    return false;
  const lane = isHandshake ? "traffic" : "probe";
  return [
    backendsOf(cluster, service)?.ready.some(({ ip }) => ip === host) && gatewayPodPort(gateway, lane),
    publishedAddresses(service).includes(host) && ports[lane]?.port,
    nodeWithAddress(cluster, host) && ports[lane]?.nodePort,
  ].includes(port);
}

/** The target's pods are not known here, so this allows any proxy's own port within the cluster's networks. */
function isFlatPeer(cluster: ClusterView, { type, host, port, identity = "" }: ProbeTarget): boolean {
  return (
    type === "handshake" &&
    port === PROXY_INBOUND_PORT &&
    isHostName(identity) &&
    identity.includes(".serviceaccount.identity.") &&
    inNetworks(host, meshOf(cluster)?.clusterNetworks ?? []) &&
    mirrorsOf(cluster).some(usesRemoteDiscovery)
  );
}

export class AllowedTargets {
  readonly roots: string | undefined;
  private readonly cluster: ClusterView;
  private readonly ofLinks: Set<string>;

  /** Only a meshed prober sends requests, and from behind its sidecar no other probe means anything. */
  constructor(
    snapshot: ClusterSnapshot,
    private readonly isMeshed: boolean,
  ) {
    this.cluster = ClusterView.of(snapshot);
    this.roots = trustBundleOf(this.cluster)?.pem;
    this.ofLinks = new Set(planProbes(snapshotOf([snapshot], "")).probes.map(({ target }) => probeKey(target)));
  }

  has(asked: ProbeTarget): boolean {
    const { cluster } = this;
    // The asker has a name of its own for this cluster.
    const target = { ...asked, cluster: cluster.name };
    const { type, host, port, path = "", method = "GET" } = target;
    if (this.isMeshed !== (type === "request")) return false;
    if (type === "request") {
      return mirrorsOf(cluster)
        .filter((mirror) => qualifiedName(mirror) === target.mirror)
        .map((mirror) => requestTarget(cluster, mirror, { method, port, path }))
        .filter(present)
        .some((allowed) => allowed.host === host);
    }
    return (
      this.ofLinks.has(probeKey(target)) ||
      isFlatPeer(cluster, target) ||
      gatewaysOf(cluster).some((gateway) => isOwnGateway(gateway, target)) ||
      (type === "connect" &&
        tunnelClients(cluster).some(
          (client) => forwardsToGateway(client) && client.config.url?.host === host && client.config.url.port === port,
        ))
    );
  }
}
