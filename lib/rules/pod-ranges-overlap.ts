import {
  asCode,
  describe,
  evidence,
  flatMirrors,
  groupBy,
  inNetworks,
  inquiry,
  isLive,
  memoize,
  memoizeByText,
  objectSearch,
  onMirror,
  overlap,
  podIps,
  present,
  throughGateway,
  unique,
  type ClusterRule,
  type ClusterView,
  type Effect,
  type Evidence,
  type Fault,
  type LinkPath,
  type MirrorPath,
  type Node,
  type Pod,
} from "./kit";

interface Range {
  node: Node;
  cidr: string;
}

const addressedPods = objectSearch("Pod", (pods) =>
  pods
    .filter((pod) => isLive(pod) && !pod.spec.hostNetwork)
    .flatMap((pod) => podIps(pod).map((ip): [string, Pod] => [ip, pod])),
);

const podsByIp = memoize((cluster: ClusterView) => new Map(addressedPods(cluster)));

/** Many network plugins hand out addresses of their own, and leave the nodes' ranges unused. */
const rangesOf = memoize((cluster: ClusterView): Range[] => {
  const ranges = cluster
    .all("Node")
    .flatMap((node) =>
      unique([node.spec?.podCIDR, ...(node.spec?.podCIDRs ?? [])].filter(present)).map((cidr) => ({ node, cidr })),
    );
  const cidrs = ranges.map(({ cidr }) => cidr);
  return [...podsByIp(cluster).keys()].slice(0, 20).some((ip) => inNetworks(ip, cidrs)) ? ranges : [];
});

function rangeField({ node, cidr }: Range): string {
  return node.spec?.podCIDR === cidr ? "spec.podCIDR" : "spec.podCIDRs";
}

function addressField({ status }: Pod, ip: string): string {
  return status.podIP === ip ? "status.podIP" : "status.podIPs";
}

function clashBetween(one: ClusterView, other: ClusterView): Evidence[] {
  const elsewhere = (cluster: ClusterView): string => `addresses that ${cluster.name} does not use`;
  for (const ours of rangesOf(one)) {
    const theirs = rangesOf(other).find(({ cidr }) => overlap(cidr, ours.cidr));
    if (theirs)
      return [
        evidence(one, ours.node, rangeField(ours), ours.cidr, elsewhere(other)),
        evidence(other, theirs.node, rangeField(theirs), theirs.cidr, elsewhere(one)),
      ];
  }
  for (const [ip, ours] of podsByIp(one)) {
    const theirs = podsByIp(other).get(ip);
    if (theirs)
      return [
        evidence(one, ours, addressField(ours, ip), ip, elsewhere(other)),
        evidence(other, theirs, addressField(theirs, ip), ip, elsewhere(one)),
      ];
  }
  return [];
}

/** Every Link to a cluster asks this of it, against each of the others. */
const clashesOf = memoize((one: ClusterView) => memoize((other: ClusterView) => clashBetween(one, other)));

const isOwnAddress = memoize((cluster: ClusterView) => {
  const cidrs = rangesOf(cluster).map(({ cidr }) => cidr);
  return memoizeByText(100_000, (ip) => podsByIp(cluster).has(ip) || inNetworks(ip, cidrs));
});

/** A call to an address that the caller's own cluster has never leaves it. */
function gradeOf({ source, backends }: MirrorPath): Effect {
  const ready = backends?.ready ?? [];
  const captured = ready.filter(({ ip }) => isOwnAddress(source)(ip)).length;
  return captured === 0 ? "risk" : captured === ready.length ? "breaks" : "degrades";
}

/** Links both ways share the finding, so it has a fix for each. */
function faultOf(
  path: LinkPath,
  [one, other]: [ClusterView, ClusterView],
  effect: Effect,
  mirrors: MirrorPath[],
  back: LinkPath[] = [],
): Fault[] {
  const clash = clashesOf(one)(other);
  if (!clash[0]) return [];
  return [
    {
      subject: `${[one.name, other.name].sort().join("+")}/${effect}`,
      effect,
      places: mirrors.map((mirror) => onMirror(mirror, "pods")),
      summary: `The pod address ranges of ${asCode(one.name)} and ${asCode(other.name)} overlap, for example at ${asCode(clash[0].observed)}.`,
      explanation: `Without a gateway, callers connect to remote pods by pod IP, and one IP can route to only one place. ${effect === "risk" ? "When a pod gets an overlapping IP, calls time out or the wrong cluster answers." : "These pods have overlapping IPs now, so calls to them stay in the caller's cluster."}`,
      evidence: clash,
      fixes: [
        throughGateway(path, mirrors),
        ...back.map((reverse) => throughGateway(reverse, flatMirrors(reverse))),
        inquiry("Change one cluster's pod range, or use a gateway", [
          describe(
            one,
            "A cluster's pod range is set when the cluster is created, in its network plugin or `--cluster-cidr`.",
            clash[0],
          ),
        ]),
      ].filter(present),
    },
  ];
}

export const podRangesOverlap: ClusterRule = {
  scope: "cluster",
  code: "pod-ranges-overlap",
  title: "Pod ranges overlap",
  reads: { source: ["Service", "Pod"] },
  alsoReads: { source: ["Node"], target: ["Pod", "Node"] },
  couldFail: "flat mirrors",
  check: ({ cluster, links, fleet }) => {
    const backFrom = (far: ClusterView): LinkPath[] =>
      fleet.flatMap((paths) => paths.links).filter(({ source, target }) => source === far && target === cluster);
    const flat = links.flatMap((path) => {
      const mirrors = flatMirrors(path);
      return path.target && mirrors.length > 0 ? [{ path, target: path.target, mirrors }] : [];
    });
    return flat.flatMap(({ path, target, mirrors }) => [
      ...[...groupBy(mirrors, gradeOf)].flatMap(([effect, graded]) =>
        faultOf(path, [cluster, target], effect, graded, backFrom(target)),
      ),
      ...flat
        .filter((other) => other.target !== target)
        .flatMap((other) => faultOf(path, [target, other.target], "risk", mirrors)),
    ]);
  },
};
