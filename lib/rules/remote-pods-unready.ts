import {
  deploymentBehind,
  describe,
  evidence,
  homeLabel,
  homeOf,
  inquiry,
  leadsNowhere,
  mirrorFilter,
  notRunning,
  onMirror,
  refOf,
  targetLabel,
  withMembers,
  type ClusterRule,
  type Fault,
  type MirrorPath,
} from "./kit";

const withNoneKnownReady = mirrorFilter(({ backends }) => !backends?.ready.length);

function proofOf(mirror: MirrorPath): Pick<Fault, "evidence" | "fixes"> | undefined {
  const { source, service, link, exported, exportedPods, backends, endpoints, mode } = mirror;
  const home = homeOf(mirror);
  if (home && exported && backends) {
    if (leadsNowhere(exported, exportedPods)) return undefined;
    return notRunning(home, exportedPods, deploymentBehind(home, exported), refOf(exported));
  }
  // With the target unread, the mirror still tells: the controller empties it when the export has no ready address.
  const isEmptied = mode === "gateway" && endpoints && endpoints.ready.length + endpoints.notReady.length === 0;
  if (!isEmptied || !link || home?.hasRead("Service") || link.addresses.length === 0) return undefined;
  const advice = `Read ${targetLabel(link)} too, or look there at the pods of the Service that this names in remote-svc-fq-name.`;
  return {
    evidence: [evidence(source, endpoints.object, "addresses", "none", "the gateway's addresses")],
    fixes: [inquiry("Look at the exported Service's pods", [describe(source, advice, service)])],
  };
}

export const remotePodsUnready: ClusterRule = {
  scope: "cluster",
  code: "remote-pods-unready",
  title: "No ready pod",
  reads: { source: ["Service"] },
  alsoReads: { source: ["Endpoints"], target: ["Endpoints", "Pod", "Service"] },
  check: ({ mirrors }) =>
    withNoneKnownReady(withMembers(mirrors)).flatMap((mirror) => {
      const proof = proofOf(mirror);
      if (!proof) return [];
      const { service, exportName, memberOf } = mirror;
      const exported = `${service.metadata.namespace}/${exportName.name}`;
      return {
        subject: `${homeLabel(mirror)}/${exported}`,
        effect: "breaks",
        places: [onMirror(mirror, "pods")],
        summary: `the exported Service ${exported} in ${homeLabel(mirror)} has no ready ${homeOf(mirror)?.hasRead("Pod") ? "pod" : "address"}`,
        explanation: memberOf
          ? "The federated Service's other members take its share. With none left, callers get a 503 or 504."
          : "Callers get a 503 or 504. The mirror is empty on purpose, and fills again when a pod is ready.",
        ...proof,
      };
    }),
};
