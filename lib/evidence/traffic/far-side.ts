// What the gateway's proxies and the exported pods' counted of the calls to one port of a mirror.
import { isReady } from "../../cluster/pods";
import { targetPortOf, tcpPorts } from "../../cluster/services";
import type { ClusterView } from "../../cluster/view";
import { present } from "../../collections";
import { proxyPort } from "../../linkerd/gateway";
import { isOpenNamespace } from "../../linkerd/policy";
import { proxyIdentity } from "../../linkerd/proxy";
import { qualifiedName, type Pod } from "../../model/objects";
import type { ProxyReading, Sent, Served } from "../../model/traffic";
import { homeOf } from "../../trace/mirrors";
import { usesGatewayPath } from "../../trace/paths";
import type { MirrorPath } from "../../trace/types";
import type { Readings } from "./readings";

export interface FarProxy {
  cluster: ClusterView;
  pod: Pod;
  reading: ProxyReading;
  /** On the port that these calls come in on. */
  served: Served[];
  /** For a gateway: what it passed on to the export. */
  sent: Sent[];
  /** For an exported pod: its mirror, or its member of a federated Service. */
  behind?: MirrorPath;
}

export interface FarSide {
  gateways: FarProxy[];
  pods: FarProxy[];
  /** How many are ready, read or not. */
  gatewayCount: number;
  podCount: number;
  /** Behind a gateway, the pods see these in place of the caller's identity. */
  gatewayIdentities: string[] | undefined;
  /** The objects show that no policy covers the exported pods. */
  hasNoPolicy: boolean;
}

function readyPodsOf({ exportedPods, exportName: { hostname } }: MirrorPath): Pod[] {
  return exportedPods.filter((pod) => isReady(pod) && (hostname ?? pod.metadata.name) === pod.metadata.name);
}

function exportedProxies(behind: MirrorPath, port: number, readings: Readings): FarProxy[] {
  const [cluster, { exported }] = [homeOf(behind), behind];
  if (!cluster || !exported) return [];
  const servicePort = tcpPorts(exported).find((one) => one.port === port);
  return readyPodsOf(behind).flatMap((pod) => {
    const reading = readings.of(cluster, pod);
    const podPort = servicePort ? targetPortOf(servicePort, pod.spec) : port;
    const served = reading?.served.filter((one) => one.port === podPort) ?? [];
    return reading ? { cluster, pod, reading, served, sent: [], behind } : [];
  });
}

function hasNoPolicy(mirror: MirrorPath): boolean {
  const [home, { namespace }] = [homeOf(mirror), mirror.service.metadata];
  return !!home && mirror.exportedPods.length > 0 && home.hasRead("Server") && isOpenNamespace(home, namespace);
}

export function farSideOf(mirror: MirrorPath, port: number, readings: Readings): FarSide {
  const gateway = usesGatewayPath(mirror) ? mirror.link?.gateway : undefined;
  const ready = gateway?.pods.filter(isReady) ?? [];
  const gateways = ready.flatMap((pod) => {
    const reading = gateway && readings.of(gateway.cluster, pod);
    if (!reading) return [];
    const exported = mirror.exported && qualifiedName(mirror.exported);
    return {
      cluster: gateway.cluster,
      pod,
      reading,
      served: reading.served.filter((one) => one.port === proxyPort(gateway, "traffic")),
      sent: reading.sent.filter((one) => one.service === exported && one.port === port),
    };
  });
  const ends = mirror.members.length > 0 ? mirror.members : [mirror];
  return {
    gateways,
    pods: ends.flatMap((end) => exportedProxies(end, port, readings)),
    gatewayCount: ready.length,
    podCount: ends.flatMap(readyPodsOf).length,
    gatewayIdentities: gateway?.pods.map(proxyIdentity).filter(present),
    hasNoPolicy: ends.every(hasNoPolicy),
  };
}
