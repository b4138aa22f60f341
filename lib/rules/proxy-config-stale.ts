import { groupBy, memoize, unique } from "../collections";
import { workloadOf } from "../cluster/pods";
import { reinject } from "../fixes/callers";
import { fix } from "../fixes/steps";
import { PROFILE_NETWORKS_ENV } from "../linkerd/keys";
import { meshOf } from "../linkerd/mesh";
import { profileNetworks } from "../linkerd/proxy";
import type { Pod } from "../model/objects";
import { listed } from "../text";
import type { MirrorPath } from "../trace/types";
import { CONSEQUENCES, gradeFor, leavesOut } from "./cluster-networks";
import { evidence, onMirror, type ClusterRule } from "./rule";

const MOST_PODS = 3;

/** The mirrors of a namespace share their callers, and those have few different lists. */
const byNetworks = memoize((callers: Pod[]) => [...groupBy(callers, (pod) => profileNetworks(pod)?.join()).values()]);

function staleCallers(mirror: MirrorPath): Pod[] {
  return byNetworks(mirror.callers)
    .filter(([pod]) => leavesOut(profileNetworks(pod), mirror))
    .flat();
}

export const proxyConfigStale: ClusterRule = {
  scope: "cluster",
  code: "proxy-config-stale",
  title: "Caller has old clusterNetworks",
  reads: { source: ["Service", "Pod"] },
  concernsCallers: true,
  check: ({ cluster, mirrors }) => {
    const networks = meshOf(cluster)?.clusterNetworks;
    const affected = mirrors.filter((mirror) => !leavesOut(networks, mirror) && staleCallers(mirror).length > 0);
    return [...groupBy(affected, (mirror) => gradeFor(mirror, staleCallers(mirror)))].map(([grade, graded]) => {
      const pods = unique(graded.flatMap(staleCallers));
      const restart = reinject(cluster, pods, "so that its proxy gets the current list");
      const unread = networks
        ? []
        : ["That linkerd-config, which was not read, has the Service range. If not, add it to clusterNetworks first."];
      return {
        subject: `${cluster.name}/${grade}`,
        effect: grade,
        places: graded.map((mirror) => onMirror(mirror, "mirror")),
        summary: `the proxies of ${listed(unique(pods.map((pod) => workloadOf(pod).name)))} run with clusterNetworks that leave out the mirror`,
        explanation: `A pod keeps the list that it was injected with. ${CONSEQUENCES[grade]}`,
        evidence: pods
          .slice(0, MOST_PODS)
          .map((pod) =>
            evidence(
              cluster,
              pod,
              `linkerd-proxy ${PROFILE_NETWORKS_ENV}`,
              profileNetworks(pod)?.join(","),
              networks?.join(",") ?? "a list that covers the mirror",
            ),
          ),
        fixes: [fix("Restart the callers", "The callers restart.", [restart], unread)],
      };
    });
  },
};
