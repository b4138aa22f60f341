import {
  absent,
  annotatePods,
  annotationField,
  asCode,
  evidence,
  groupBy,
  inject,
  isMeshed,
  listHasPort,
  noProxyEvidence,
  onCallsTo,
  type Place,
  portList,
  qualifiedName,
  restartImpact,
  SKIP_OUTBOUND_PORTS,
  skippedOutboundPorts,
  subjectOf,
  tcpPortNumbers,
  unique,
  withoutPorts,
  workloadOf,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type MirrorPath,
  type Pod,
} from "./kit";

const CONSEQUENCE =
  "A caller needs a proxy to open mTLS to a gateway, or to find pods in another cluster. Without a proxy the connection is closed, while Linkerd's check stays green.";
/** An empty annotation counts as none, which would bring back the list that is inherited. Nothing dials port 1. */
const NO_PORTS = "1";

/** The mirror's ports on which a pod's calls meet no proxy. */
function bypassed(mirror: MirrorPath, pod: Pod): number[] {
  return tcpPortNumbers(mirror.service).filter(
    (port) => !isMeshed(pod) || listHasPort(skippedOutboundPorts(mirror.source, pod), port),
  );
}

function gradeOf(mirror: MirrorPath): "breaks" | "degrades" | undefined {
  const count = mirror.namedCaller.flatMap((pod) => bypassed(mirror, pod)).length;
  if (count === 0) return undefined;
  return count === mirror.namedCaller.length * tcpPortNumbers(mirror.service).length ? "breaks" : "degrades";
}

function placeOf(mirror: MirrorPath): Place {
  const byPort = groupBy(
    mirror.namedCaller.flatMap((pod) => bypassed(mirror, pod)),
    (port) => port,
  );
  const effects = [...byPort].map(
    ([port, { length }]) => [port, length === mirror.namedCaller.length ? "breaks" : "degrades"] as const,
  );
  return { ...onCallsTo(mirror, "mirror"), ports: new Map(effects) };
}

function reasonOf(cluster: ClusterView, pod: Pod, ports: number[]): Pick<Fault, "summary" | "evidence" | "fixes"> {
  const name = qualifiedName(workloadOf(pod));
  const disturbs = `${restartImpact(cluster, [pod])} The caller's connections then go through a proxy.`;
  if (!isMeshed(pod)) {
    return {
      summary: `Caller ${asCode(name)} has no Linkerd proxy.`,
      evidence: [noProxyEvidence(cluster, pod)],
      fixes: [inject(cluster, pod, disturbs)],
    };
  }
  const skipped = skippedOutboundPorts(cluster, pod);
  const wanted = withoutPorts(skipped, ports) || NO_PORTS;
  const title = `Stop skipping ${portList(ports)}`;
  return {
    summary: `Caller ${asCode(name)} skips its proxy on ${portList(ports)}.`,
    evidence: [
      evidence(
        cluster,
        pod,
        annotationField(SKIP_OUTBOUND_PORTS),
        pod.metadata.annotations?.[SKIP_OUTBOUND_PORTS] === undefined
          ? absent(`skipped by default: ${skipped}`)
          : skipped,
        wanted,
      ),
    ],
    fixes: [annotatePods(cluster, pod, [SKIP_OUTBOUND_PORTS, wanted], { title, disturbs })],
  };
}

export const callerNoProxy: ClusterRule = {
  scope: "cluster",
  code: "caller-no-proxy",
  title: "Call bypasses the proxy",
  reads: { source: ["Service", "Pod"] },
  alsoReads: { source: ["ConfigMap", "Namespace"] },
  showsInCalls: "never",
  check: ({ cluster, mirrors }) =>
    [
      ...groupBy(
        mirrors.filter(({ namedCaller }) => namedCaller.length > 0),
        gradeOf,
      ),
    ].flatMap(([effect, graded]) => {
      const portsFor = (pod: Pod): number[] => unique(graded.flatMap((mirror) => bypassed(mirror, pod)));
      const pod = graded[0].namedCaller.find((one) => portsFor(one).length > 0);
      if (!effect || !pod) return [];
      return {
        subject: `${subjectOf(cluster, workloadOf(pod))}/${effect}`,
        effect,
        places: graded.map(placeOf),
        explanation: CONSEQUENCE,
        ...reasonOf(cluster, pod, portsFor(pod)),
      };
    }),
};
