import {
  asCode,
  containerStatusesOf,
  describe,
  destinationOf,
  evidence,
  inquiry,
  isReady,
  notRunning,
  onMirror,
  present,
  refOf,
  unique,
  usesGatewayPath,
  type ClusterRule,
  type ClusterView,
  type Fault,
  type Fix,
  type MirrorPath,
  type Place,
  type Pod,
} from "./kit";

const OUT_OF_MEMORY = "OOMKilled";
const REMEMBERED_MS = 60 * 60_000;

function wasKilledLately(pod: Pod, now: number): boolean {
  return containerStatusesOf(pod).some(({ state, lastState }) => {
    const { reason, finishedAt } = lastState?.terminated ?? {};
    const isOld = now - Date.parse(finishedAt ?? "") > REMEMBERED_MS;
    return state.terminated?.reason === OUT_OF_MEMORY || (reason === OUT_OF_MEMORY && !isOld);
  });
}

function moreMemory(cluster: ClusterView, pod: Pod): Fix {
  return inquiry(
    "Raise the destination controller's memory limit",
    [describe(cluster, "Check the pod's limits, and which container was killed.", pod)],
    [
      "Raise `destinationResources.memory.limit` (or `policyController.resources.memory.limit`) in Linkerd's values. With remote discovery, the controller tracks the pods of every linked cluster, so look for pod churn there too.",
    ],
  );
}

function faultIn(cluster: ClusterView, placesOf: () => Place[], now: number): Fault | undefined {
  const { deployment, pods } = destinationOf(cluster);
  const killed = pods.filter((pod) => wasKilledLately(pod, now));
  const [pod] = pods;
  const owner = deployment ?? pod;
  const isKnown = pods.length > 0 || deployment?.spec.replicas === 0 || cluster.provesAbsenceAnywhere("Pod");
  const isDown = isKnown && !pods.some(isReady);
  if (!owner || (!isDown && killed.length === 0)) return undefined;
  const down = isDown ? notRunning(cluster, pods, deployment, refOf(owner)) : { evidence: [], fixes: [] };
  return {
    subject: cluster.name,
    effect: isDown ? "breaks" : "risk",
    places: placesOf(),
    summary: `The destination controller of ${asCode(cluster.name)} ${isDown ? "has no ready pod" : "ran out of memory and was killed"}.`,
    explanation: isDown
      ? "Proxies get a Service's endpoints from the destination controller. Proxies cache endpoints for a short time, and then every new call stalls."
      : "A pod is ready again. While no pod is ready, every call that needs a lookup stalls.",
    evidence: [
      ...down.evidence,
      ...killed.map((one) => evidence(cluster, one, "terminated.reason", OUT_OF_MEMORY, "no restart")),
    ],
    fixes: [...(killed[0] ? [moreMemory(cluster, killed[0])] : []), ...down.fixes],
  };
}

export const destinationFailing: ClusterRule = {
  scope: "cluster",
  code: "destination-failing",
  title: "Discovery is down",
  reads: { source: ["Service", "Pod"] },
  alsoReads: { source: ["ConfigMap", "Deployment"], target: ["Pod", "Deployment", "ConfigMap"] },
  check: ({ cluster, links, mirrors }, { now }) =>
    [
      faultIn(cluster, () => mirrors.map((mirror) => onMirror(mirror, "mirror")), now),
      // A gateway looks the export up in its own cluster.
      ...unique(links.map(({ target }) => target).filter(present)).map((target) => {
        const isBehindGateway = (mirror: MirrorPath): boolean =>
          mirror.link?.target === target && usesGatewayPath(mirror);
        return faultIn(target, () => mirrors.filter(isBehindGateway).map((mirror) => onMirror(mirror, "service")), now);
      }),
    ].filter(present),
};
