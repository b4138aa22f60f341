// Completes a Link's route into a mirror's traffic lane, from its callers to the exported pods.
import { workloadOf } from "../cluster/pods";
import { clusterIps, isHeadless, targetPortOf, tcpPorts } from "../cluster/services";
import type { ClusterView } from "../cluster/view";
import { only, present, unique } from "../collections";
import { mirroredCluster } from "../linkerd/mirror";
import { memoize } from "../memo";
import type { ObjectRef, Pod } from "../model/objects";
import type { Hop } from "../model/report";
import { listed, plural } from "../text";
import { whyNotFound } from "./dial/far-end";
import { chained, hop } from "./dial/hop";
import { homeLabel, homeOf } from "./mirrors";
import type { MirrorPath } from "./types";

/** The mirrors of a namespace share their callers. */
const namesOf = memoize((pods: Pod[]): { object: ObjectRef | undefined; title: string } => {
  const workloads = pods.map(workloadOf);
  const names = unique(workloads.map(({ name }) => name));
  return {
    object: only(names) === undefined ? undefined : workloads[0],
    title: names.length > 0 ? listed(names, 2) : "any caller",
  };
});

/** A cache key for `callersHop`. It must hold all that the hop reads of the meshed callers. */
export const shownOfCallers = memoize((pods: Pod[]): string => JSON.stringify([namesOf(pods), pods.length]));

function callersHop({ source, callers, namedCaller, service }: MirrorPath): Hop {
  const pods = namedCaller.length > 0 ? namedCaller : callers;
  const { object, title } = namesOf(pods);
  const none = source.hasRead("Pod") ? `no meshed pod in ${service.metadata.namespace}` : "pods were not read";
  const counts = [
    callers.length > 0 && plural(callers.length, "meshed pod"),
    pods.length > callers.length && plural(pods.length - callers.length, "unmeshed pod"),
  ];
  return hop("client", {
    cluster: source,
    object,
    title,
    note: counts.filter(present).join(", ") || none,
  });
}

function whyEndpointsUnresolved({ source, endpoints, drift }: MirrorPath): string | undefined {
  if (!endpoints)
    return source.hasRead("Endpoints") ? "The mirror's Endpoints were not found" : "Endpoints were not read";
  if (endpoints.ready.length === 0) return "The mirror's Endpoints have no ready address";
  return drift.length > 0
    ? "The mirror's Endpoints do not match the Link yet. The path from here on follows the Link"
    : undefined;
}

function endpointsHop(mirror: MirrorPath): Hop {
  const { source, service, endpoints } = mirror;
  const ips = [...(endpoints?.ready ?? []), ...(endpoints?.notReady ?? [])].map(({ ip }) => ip);
  return hop("endpoints", {
    cluster: source,
    object: endpoints?.object,
    title: ips.length > 0 ? listed(ips, 2) : "none",
    in: [ips[0], endpoints?.ports[0]],
    note: isHeadless(service) ? plural(ips.length, "per-pod mirror") : plural(ips.length, "address", "addresses"),
    unresolved: whyEndpointsUnresolved(mirror),
  });
}

function whyNoExport(mirror: MirrorPath): string {
  const [{ link, service }, home] = [mirror, homeOf(mirror)];
  const { namespace } = service.metadata;
  if (home?.snapshot.source === "dump" && home.hasRead("Service") && !home.provesAbsence("Service", namespace))
    return `The dump of ${home.name} has no Service in namespace ${namespace}`;
  if (link) return whyNotFound(link, "The exported Service");
  return `${home ? "The Service" : `A Link to ${homeLabel(mirror)}`} was not found`;
}

function remoteHops(mirror: MirrorPath): Hop[] {
  const { service, exportName, exported, exportedPods, backends } = mirror;
  const [home, cluster] = [homeOf(mirror), homeLabel(mirror)];
  const { name, hostname } = exportName;
  if (!exported || !home) {
    const unresolved = whyNoExport(mirror);
    return [hop("service", { cluster, title: name, unresolved }), hop("pods", { cluster, unresolved })];
  }
  const ports = tcpPorts(exported);
  const dialled = tcpPorts(service)[0]?.port;
  const port = ports.find((one) => one.port === dialled) ?? ports[0];
  const [pod] = exportedPods;
  const ready = backends?.ready.filter((backend) => hostname === undefined || backend.hostname === hostname) ?? [];
  const whyNone = backends ? "No ready pod" : "The exported Service's pods and Endpoints were not found";
  return [
    hop("service", { cluster, object: exported, in: [clusterIps(exported)[0], port?.port], note: "exported" }),
    hop("pods", {
      cluster,
      object: pod ? workloadOf(pod) : backends?.object,
      title: hostname,
      in: [ready[0]?.ip, port && targetPortOf(port, pod?.spec)],
      note: `${ready.length} of ${hostname ? 1 : ready.length + (backends?.notReady.length ?? 0)} ready`,
      unresolved: ready.length > 0 ? undefined : whyNone,
    }),
  ];
}

/** One member is drawn: one that is not understood, if there is any. */
function memberHops({ members }: MirrorPath): Hop[] {
  const lanes = members.map(remoteHops);
  const [service, ...rest] = lanes.find((hops) => hops.some(({ resolved }) => !resolved)) ?? lanes[0] ?? [];
  if (!service) return [hop("service", { title: "members", unresolved: "The federated Service lists no member" })];
  return [
    service.resolved ? { ...service, note: `members in ${listed(members.map(homeLabel), 3)}` } : service,
    ...rest,
  ];
}

function whyNoLink(source: ClusterView): string {
  if (source.hasRead("Link")) return "No Link has this mirror's cluster name";
  // A dump of a cluster whose last Link was deleted looks like one that was taken without Links.
  return source.snapshot.reads.Link?.state === "not-in-dump"
    ? "The dump has no Link. If kubectl get links -A finds none either, this mirror is left over and is never updated"
    : "Links were not read";
}

function hopsPastMirror(mirror: MirrorPath, middle: Hop[]): Hop[] {
  const { link, mode, source, service } = mirror;
  if (mode === "federated") return memberHops(mirror);
  if (mirror.memberOf) return remoteHops(mirror);
  const own = mode === "remote-discovery" ? undefined : endpointsHop(mirror);
  if (link) return [...(own ? [own, ...middle] : []), ...remoteHops(mirror)];
  const unresolved = whyNoLink(source);
  return [own, hop("external", { title: mirroredCluster(service), unresolved })].filter(present);
}

/** The lane that is drawn follows the mirror's first port. Every port takes the same way to the gateway. */
export function trafficLane(mirror: MirrorPath, middle: Hop[]): Hop[] {
  const { source, service } = mirror;
  const mirrorHop = hop("mirror", {
    cluster: source,
    object: service,
    in: [clusterIps(service)[0], tcpPorts(service)[0]?.port],
    note: isHeadless(service) ? "headless" : service.spec.clusterIP,
  });
  return chained([callersHop(mirror), mirrorHop, ...hopsPastMirror(mirror, middle)]);
}
