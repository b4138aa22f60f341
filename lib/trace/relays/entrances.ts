// What a dialled address and port lead to in a cluster: a Service and the workload behind it, or a pod.
import { nodeAt } from "../../cluster/nodes";
import { podsWithIp } from "../../cluster/pods";
import {
  exposedServices,
  exposuresAt,
  isHeadless,
  publishedAddresses,
  targetPortOf,
  tcpPorts,
  type Exposure,
} from "../../cluster/services";
import { objectSearch, type ClusterView } from "../../cluster/view";
import { unique } from "../../collections";
import { workloadBehind, workloadsAmong } from "../../linkerd/workloads";
import { namedCache } from "../../memo";
import type { Node, Pod, Service, ServicePort } from "../../model/objects";
import type { Hop } from "../../model/report";
import { hostOf, namesOf } from "../dial/addresses";
import type { Dial } from "../dial/dial";
import { hop } from "../dial/hop";
import type { Entrance, Front } from "./relay";

function through(cluster: ClusterView, service: Service, port: ServicePort | undefined, exposure?: Exposure): Entrance {
  const host = workloadBehind(cluster, service);
  const podPort = port && targetPortOf(port, host?.spec);
  return { cluster, front: { cluster, service, port }, exposure, host, podPort, isShut: port ? undefined : true };
}

/** A Service that is dialled from inside its own cluster. */
export function entranceOf(cluster: ClusterView, service: Service, { port }: Dial): Entrance {
  if (isHeadless(service)) return { ...through(cluster, service, undefined), podPort: port, isShut: undefined };
  return through(
    cluster,
    service,
    tcpPorts(service).find((one) => one.port === port),
  );
}

const listeningOnNodes = objectSearch("Pod", (pods) =>
  pods.filter(
    ({ spec }) =>
      spec.hostNetwork || spec.containers.some(({ ports }) => ports.some(({ hostPort }) => hostPort !== undefined)),
  ),
);

function portOnNode({ spec }: Pick<Pod, "spec">, node: Node, dialled: number): number | undefined {
  if (spec.nodeName !== node.metadata.name) return undefined;
  const ports = spec.containers.flatMap((container) => container.ports);
  return spec.hostNetwork ? dialled : ports.find(({ hostPort }) => hostPort === dialled)?.containerPort;
}

/** Pods that are dialled by their own IP, or on their node's. */
function podEntrances(cluster: ClusterView, dial: Dial, isInside: boolean): Entrance[] {
  const hosts = namesOf(dial);
  const node = nodeAt(cluster, hosts);
  if (!node && !isInside) return [];
  const pods = node
    ? listeningOnNodes(cluster).filter((pod) => portOnNode(pod, node, dial.port) !== undefined)
    : unique(hosts.flatMap((host) => podsWithIp(cluster, host)));
  return workloadsAmong(cluster, pods, []).map((host) => ({
    cluster,
    host,
    podPort: node ? portOnNode(host, node, dial.port) : dial.port,
  }));
}

/** The Services on the dialled address, where none of them has the dialled port. */
function shutEntrances(cluster: ClusterView, dial: Dial): Entrance[] {
  const hosts = namesOf(dial);
  const node = nodeAt(cluster, hosts);
  return exposedServices(cluster).flatMap((service) => {
    const [port] = tcpPorts(service);
    const isPublished = publishedAddresses(service).some((address) => hosts.includes(address));
    if (!port || !(isPublished || (node && port.nodePort))) return [];
    const exposure: Exposure = isPublished
      ? { kind: "loadbalancer", service, port }
      : { kind: "nodeport", service, port, node };
    return [through(cluster, service, undefined, exposure)];
  });
}

/** An address is tried against every cluster that may be a Link's target. */
const knownEntrances = namedCache<Entrance[]>(1000);

/** `isInside` says that the caller is in this cluster, so that its pod addresses count. */
export function entrancesAt(cluster: ClusterView, dial: Dial, isInside: boolean): Entrance[] {
  return knownEntrances(cluster, JSON.stringify([namesOf(dial), dial.port, isInside]), () => {
    const open = exposuresAt(cluster, namesOf(dial), dial.port).map((exposure) =>
      through(cluster, exposure.service, exposure.port, exposure),
    );
    return open.length > 0 ? open : [...podEntrances(cluster, dial, isInside), ...shutEntrances(cluster, dial)];
  });
}

export function frontHop({ cluster, service, port }: Front, dial: Dial): Hop {
  return hop("tunnel-service", {
    cluster,
    object: service,
    in: [isHeadless(service) ? dial.entry : (service.spec.clusterIP ?? hostOf(dial)), port?.port ?? dial.port],
    note: isHeadless(service) ? "headless" : (service.spec.type ?? "ClusterIP"),
  });
}

export function exposureHop(cluster: ClusterView | undefined, { kind, service, node }: Exposure, dial: Dial): Hop {
  return hop(kind, {
    cluster,
    object: service,
    title: node?.metadata.name ?? dial.entry,
    in: [hostOf(dial), dial.port],
  });
}
