import {
  EXPORTED,
  flatMirrors,
  groupBy,
  inquiry,
  listed,
  onMirror,
  OUTCOME_WORDS,
  policiesOn,
  present,
  probeEvidence,
  step,
  unique,
  uniqueBy,
  type Effect,
  type LinkPath,
  type LinkRule,
  type Measurements,
  type MirrorPath,
  type PodReading,
  type ProbeOutcome,
} from "./kit";

const NO_ROUTE: ProbeOutcome[] = ["timed-out", "unreachable"];
/** Something else has the address, or a firewall speaks up. */
const TURNED_AWAY: ProbeOutcome[] = ["refused", "reset", "other-identity", "not-tls"];

function failuresOf(mirror: MirrorPath, measurements: Measurements): PodReading[] {
  return measurements.atPodsOf(mirror).filter(({ result }) => [...NO_ROUTE, ...TURNED_AWAY].includes(result.outcome));
}

/** A NetworkPolicy can shut out the prober, or the proxy's own port, and still admit callers. */
function mayBeShielded({ source, target }: LinkPath, { pod }: PodReading): boolean {
  if (!target?.hasRead("NetworkPolicy") || !source.hasRead("NetworkPolicy")) return true;
  return policiesOn(target, pod, "Ingress").length > 0;
}

function gradeOf(path: LinkPath, mirror: MirrorPath, measurements: Measurements): Effect | undefined {
  const failures = failuresOf(mirror, measurements);
  if (failures.length === 0) return undefined;
  if (failures.some((one) => !NO_ROUTE.includes(one.result.outcome) || mayBeShielded(path, one))) return "suspect";
  return failures.length === measurements.atPodsOf(mirror).length ? "breaks" : "degrades";
}

export const flatNetworkUnroutable: LinkRule = {
  scope: "link",
  code: "flat-network-unroutable",
  title: "No route to the pods",
  reads: { source: [] },
  alsoReads: { source: ["Pod"], target: ["Pod"] },
  couldFail: "flat mirrors",
  isLastResort: true,
  showsInCalls: "as fail-fast",
  check: (path, measurements) =>
    [...groupBy(flatMirrors(path), (mirror) => gradeOf(path, mirror, measurements))].flatMap(([effect, mirrors]) => {
      const { source, target } = path;
      const failures = uniqueBy(
        mirrors.flatMap((mirror) => failuresOf(mirror, measurements)),
        ({ result }) => result,
      );
      const [first] = failures;
      if (!effect || !target || !first) return [];
      const ranges = [
        "kubectl",
        "get",
        "nodes",
        "-o",
        "custom-columns=NODE:.metadata.name,ADDRESS:.status.addresses[0].address,PODS:.spec.podCIDR",
      ] as const;
      return {
        subject: `${path.id}/${effect}`,
        effect,
        places: mirrors.map((mirror) => ({
          ...onMirror(mirror, "pods"),
          confirmedBy: failuresOf(mirror, measurements)[0]?.result,
        })),
        summary: `a connection from ${source.name} to the pods on ${listed(unique(failures.map(({ pod }) => pod.spec.nodeName).filter(present)))} in ${target.name} ${OUTCOME_WORDS[first.result.outcome]}`,
        explanation:
          "Callers of a remote-discovery or federated Service dial its pods themselves. The name resolves, and without a route each connection hangs." +
          (effect === "suspect"
            ? " A NetworkPolicy or firewall may turn away only this probe, which dials the proxy's own port."
            : ""),
        evidence: failures.map((failure) => probeEvidence(path, failure)),
        fixes: [
          inquiry(
            "Exchange the clusters' pod routes",
            [source, target].map((cluster) =>
              step(cluster, `List the pod ranges of ${cluster.name}, and the node that has each.`, [ranges]),
            ),
            [
              `Each cluster needs a route to the other's pod ranges, and every firewall between must pass them. Without a flat network, use the gateway: label the export ${EXPORTED}=true.`,
            ],
          ),
        ],
      };
    }),
};
