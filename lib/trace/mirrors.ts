// Joins each mirror to its callers, its Link and what it stands for in the target.
import { concatenated, NONE, unique } from "../collections";
import type { ClusterView } from "../cluster/view";
import { targetNameOf } from "../linkerd/link";
import { isMeshed, meshedPods } from "../linkerd/proxy";
import { qualifiedName, type Pod, type Service } from "../model/objects";
import { podsOfCaller, type Caller } from "./callers";
import { targetLabel } from "./dial/far-end";
import { mirrorEndsOf } from "./mirror-ends";
import { mirrorFilter } from "./mirror-filter";
import { apexKey } from "./splits";
import { splitsInto } from "./splits-in-effect";
import type { LinkPath, MirrorEnds, MirrorPath } from "./types";

/** Gives the meshed pods beside a mirror, with those that are seen calling it from elsewhere. Mirrors share these lists. */
function callersIn(source: ClusterView, seen: Map<string, Caller[]>): (mirror: Service) => Pod[] {
  const shared = new Map<string, Pod[]>();
  return (mirror) => {
    const { namespace } = mirror.metadata;
    const beside = meshedPods(source, namespace);
    if (seen.size === 0) return beside;
    const dialled = [qualifiedName(mirror), ...splitsInto(source, mirror).map(({ split }) => apexKey(split))];
    const others = dialled.flatMap((service) => seen.get(`${source.name}/${service}`) ?? []);
    if (others.length === 0) return beside;
    const key = JSON.stringify([namespace, others]);
    const pods =
      shared.get(key) ?? unique([...beside, ...others.flatMap((one) => podsOfCaller(source, one).filter(isMeshed))]);
    shared.set(key, pods);
    return pods;
  };
}

export function traceMirrors(
  source: ClusterView,
  links: LinkPath[],
  askedCaller: Caller | undefined,
  seen: Map<string, Caller[]>,
): MirrorPath[] {
  const namedCaller = askedCaller ? podsOfCaller(source, askedCaller) : [];
  const byTarget = new Map<string | undefined, LinkPath>(links.map((path) => [targetNameOf(path.link), path]));
  const endsInCluster = mirrorEndsOf(source, byTarget);
  const trace = (ends: MirrorEnds, callers: Pod[], federated?: MirrorPath): MirrorPath => {
    // Every field is written out: rules read these thousands of times, and an object made by spreading is slow to read.
    const mirror: MirrorPath = {
      source,
      link: byTarget.get(ends.clusterName),
      callers,
      namedCaller,
      askedCaller,
      members: NONE,
      memberOf: federated && { federated, cluster: ends.clusterName },
      ends,
      endsInCluster,
      service: ends.service,
      mode: ends.mode,
      exportName: ends.exportName,
      endpoints: ends.endpoints,
      drift: ends.drift,
      exported: ends.exported,
      backends: ends.backends,
      exportedPods: ends.exportedPods,
    };
    if (ends.members.length > 0) mirror.members = ends.members.map((member) => trace(member, callers, mirror));
    return mirror;
  };
  const meshedCaller = namedCaller.filter(isMeshed);
  const callersOf = namedCaller.length > 0 ? (): Pod[] => meshedCaller : callersIn(source, seen);
  return concatenated(
    endsInCluster.map((inNamespace) => inNamespace.map((ends) => trace(ends, callersOf(ends.service)))),
  );
}

/** The mirrors, each followed by its members. */
export function withMembers(mirrors: MirrorPath[]): MirrorPath[] {
  const hasMembers = mirrors.some(({ members }) => members.length > 0);
  return hasMembers ? mirrors.flatMap((mirror) => [mirror, ...mirror.members]) : mirrors;
}

const flatAmong = mirrorFilter(({ mode }) => mode === "remote-discovery");

/** Those of a Link's mirrors and members whose callers dial the target's pods themselves. */
export function flatMirrors({ mirrors }: LinkPath): MirrorPath[] {
  return flatAmong(mirrors);
}

/** The cluster that holds a mirror's export, if it was read. A federated Service's local member has no Link. */
export function homeOf({ source, link, memberOf }: MirrorPath): ClusterView | undefined {
  return memberOf && memberOf.cluster === undefined ? source : link?.target;
}

export function homeLabel({ source, link, memberOf }: MirrorPath): string {
  return link ? targetLabel(link) : (memberOf?.cluster ?? source.name);
}

/** The pods with which a mirror's callers open mTLS: the gateway's, or on a flat network the export's own. */
export function peersOf({ mode, link, exportedPods }: MirrorPath): Pod[] {
  if (mode !== "remote-discovery") return link?.gateway?.pods ?? NONE;
  return link ? exportedPods : NONE;
}
