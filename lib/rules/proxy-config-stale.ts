import {
  blindCallers,
  CONSEQUENCES,
  evidence,
  fix,
  gradeFor,
  groupBy,
  leavesOut,
  listedAsCode,
  meshOf,
  onBlindCalls,
  PROFILE_NETWORKS_ENV,
  profileNetworks,
  reinject,
  restartImpact,
  unique,
  workloadOf,
  type ClusterRule,
} from "./kit";

const MOST_PODS = 3;

export const proxyConfigStale: ClusterRule = {
  scope: "cluster",
  code: "proxy-config-stale",
  title: "Caller has stale clusterNetworks",
  reads: { source: ["Service", "Pod", "ConfigMap"] },
  check: ({ cluster, mirrors }) => {
    const networks = meshOf(cluster)?.clusterNetworks;
    if (!networks) return [];
    const affected = mirrors.filter((mirror) => !leavesOut(networks, mirror) && blindCallers(mirror).length > 0);
    return [...groupBy(affected, (mirror) => gradeFor(mirror, blindCallers(mirror)))].map(([grade, graded]) => {
      const pods = unique(unique(graded.map((mirror) => blindCallers(mirror))).flat());
      const restart = reinject(cluster, pods, "so that its proxy gets the current list");
      return {
        subject: `${cluster.name}/${grade}`,
        effect: grade,
        places: graded.map((mirror) => onBlindCalls(mirror, blindCallers(mirror), grade)),
        summary: `The proxies of ${listedAsCode(unique(pods.map((pod) => workloadOf(pod).name)))} have a stale \`clusterNetworks\` that does not include the mirror.`,
        explanation: `A pod keeps the list that it was injected with. ${CONSEQUENCES[grade]}`,
        evidence: pods
          .slice(0, MOST_PODS)
          .map((pod) =>
            evidence(
              cluster,
              pod,
              `linkerd-proxy ${PROFILE_NETWORKS_ENV}`,
              profileNetworks(pod)?.join(","),
              networks.join(","),
            ),
          ),
        fixes: [fix("Restart the callers", restartImpact(cluster, pods), [restart])],
      };
    });
  },
};
