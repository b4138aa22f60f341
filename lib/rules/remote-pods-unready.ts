import {
  asCode,
  deploymentBehind,
  describe,
  endpointsEvidence,
  groupBy,
  homeLabel,
  homeOf,
  inquiry,
  leadsNowhere,
  listedAsCode,
  mirrorFilter,
  notServing,
  onMirror,
  qualifiedName,
  refOf,
  targetLabel,
  unique,
  withMembers,
  workloadOf,
  type ClusterRule,
  type Fault,
  type MirrorPath,
  type ObjectRef,
} from "./kit";

const withNoneKnownReady = mirrorFilter(({ backends }) => !backends?.ready.length);

function proofOf(mirror: MirrorPath): Pick<Fault, "evidence" | "fixes"> | undefined {
  const { source, service, link, exported, exportedPods, backends, endpoints, mode } = mirror;
  const home = homeOf(mirror);
  if (home && exported && backends) {
    if (leadsNowhere(exported, exportedPods)) return undefined;
    return notServing(home, exported, exportedPods);
  }
  // With the target unread, the mirror still tells: the controller empties it when the export has no ready address.
  const isEmptied = mode === "gateway" && endpoints && endpoints.ready.length + endpoints.notReady.length === 0;
  if (!isEmptied || !link || home?.hasRead("Service") || link.addresses.length === 0) return undefined;
  const advice = `Read ${asCode(targetLabel(link))} too. Or, in that cluster, check the pods of the Service in this mirror's \`remote-svc-fq-name\` annotation.`;
  return {
    evidence: [endpointsEvidence(source, endpoints, "subsets[].addresses", undefined, "the gateway's addresses")],
    fixes: [inquiry("Check the exported Service's pods", [describe(source, advice, service)])],
  };
}

/** One workload can stand behind many exports, and is then one cause. */
function workloadBehindExport(mirror: MirrorPath): ObjectRef | undefined {
  const [home, { exported, exportedPods }] = [homeOf(mirror), mirror];
  if (exportedPods[0]) return workloadOf(exportedPods[0]);
  const deployment = home && exported && deploymentBehind(home, exported);
  return deployment && refOf(deployment);
}

export const remotePodsUnready: ClusterRule = {
  scope: "cluster",
  code: "remote-pods-unready",
  title: "No ready pod",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Endpoints"], target: ["Deployment", "Endpoints", "Pod", "Service"] },
  check: ({ mirrors }) => {
    const empty = withNoneKnownReady(withMembers(mirrors)).flatMap((mirror) => {
      const proof = proofOf(mirror);
      return proof ? [{ mirror, proof, workload: workloadBehindExport(mirror) }] : [];
    });
    const byCause = groupBy(empty, ({ mirror, workload }) => {
      const { service, exportName } = mirror;
      return `${homeLabel(mirror)}/${service.metadata.namespace}/${(workload ?? exportName).name}`;
    });
    return [...byCause.values()].map((own) => {
      const [{ mirror, proof, workload }] = own;
      const exports = unique(own.map((one) => one.mirror.exportName.name));
      const [namespace, home] = [mirror.service.metadata.namespace, homeLabel(mirror)];
      return {
        subject: `${home}/${namespace}/${mirror.exportName.name}`,
        effect: "breaks",
        places: own.map((one) => onMirror(one.mirror, "pods")),
        summary:
          workload && exports.length > 1
            ? `${workload.kind} ${asCode(qualifiedName(workload))} in ${asCode(home)} has no ready pod for the exported Services ${listedAsCode(exports, 3)}.`
            : `Exported Service ${asCode(`${namespace}/${mirror.exportName.name}`)} in ${asCode(home)} has no ready ${homeOf(mirror)?.hasRead("Pod") ? "pod" : "address"}.`,
        explanation: mirror.memberOf
          ? "The federated Service's other members take the calls. If no member is left, callers get a 503 or 504."
          : "Callers get a 503 or 504. The controller empties the mirror on purpose, and fills it again when a pod is ready.",
        ...proof,
      };
    });
  },
};
