import { groupBy, memoize, only, unique } from "../collections";
import { isReady, workloadOf } from "../cluster/pods";
import type { ClusterView } from "../cluster/view";
import { reinject } from "../fixes/callers";
import { fix } from "../fixes/steps";
import { TRUST_ANCHORS_ENV } from "../linkerd/keys";
import { keysOf, rootsOfPod, sharesRoot, trustBundleOf, type Root } from "../linkerd/roots";
import type { Pod } from "../model/objects";
import { listed } from "../text";
import { peersOf } from "../trace/mirrors";
import { usesGatewayPath } from "../trace/paths";
import { evidence, onMirror, type Effect, type LinkRule } from "./rule";

const MOST_PODS = 3;

/** One end of a mirror's calls. Mirrors share their ends, so each is looked at once. */
interface End {
  /** Its pods that were injected before one of the roots that both clusters now have. */
  stale: Pod[];
  /** The different bundles that its ready pods have. Undefined stands for one that was not read. */
  bundles: (Root[] | undefined)[];
}

function endOf(cluster: ClusterView, pods: Pod[], shared: Root[]): End {
  const isStale = (own: Root[] | undefined): boolean => !!own && shared.some((root) => !sharesRoot([root], own));
  return {
    stale: pods.filter((pod) => isStale(rootsOfPod(cluster, pod))),
    bundles: unique(pods.filter(isReady).map((pod) => rootsOfPod(cluster, pod))),
  };
}

/** A call fails if the two have no root in common, or the caller lacks the one that a handshake showed to be needed. */
function gradeOf(callers: End, peers: End, needed: string | undefined): Effect {
  const fails = (ours: Root[] | undefined, theirs: Root[] | undefined): boolean =>
    !!ours &&
    ((!!theirs && !sharesRoot(ours, theirs)) ||
      (needed !== undefined && !ours.some(({ publicKey }) => publicKey.endsWith(needed))));
  const pairs = callers.bundles.flatMap((ours) => peers.bundles.map((theirs) => fails(ours, theirs)));
  return !pairs.includes(true) ? "risk" : pairs.includes(false) ? "degrades" : "breaks";
}

export const proxyRootsStale: LinkRule = {
  scope: "link",
  code: "proxy-roots-stale",
  title: "Proxy has old trust roots",
  reads: { source: ["ConfigMap", "Pod"], target: ["ConfigMap", "Pod", "Service"] },
  concernsCallers: true,
  check: (path, measurements) => {
    const { id, source, target, mirrors } = path;
    const theirs = target && trustBundleOf(target);
    const shared = trustBundleOf(source)?.roots.filter((root) => sharesRoot([root], theirs?.roots ?? [])) ?? [];
    if (!target || shared.length === 0) return [];
    const near = memoize((pods: Pod[]) => endOf(source, pods, shared));
    const far = memoize((pods: Pod[]) => endOf(target, pods, shared));
    const needed = only(unique(measurements.proofs(path, "traffic")?.map(({ root }) => root) ?? []));
    const affected = mirrors
      .map((mirror) => ({ mirror, callers: near(mirror.callers), peers: far(peersOf(mirror)) }))
      .filter(({ callers, peers }) => callers.stale.length + peers.stale.length > 0);
    const byGrade = groupBy(affected, ({ mirror, callers, peers }) =>
      gradeOf(callers, peers, usesGatewayPath(mirror) ? needed : undefined),
    );
    return [...byGrade].map(([effect, graded]) => {
      const staleAt = (end: "callers" | "peers"): Pod[] =>
        unique(unique(graded.map((one) => one[end])).flatMap(({ stale }) => stale));
      const stale: [ClusterView, Pod[]][] = [
        [source, staleAt("callers")],
        [target, staleAt("peers")],
      ];
      const names = unique(stale.flatMap(([, pods]) => pods.map((pod) => workloadOf(pod).name)));
      return {
        subject: `${id}/${effect}`,
        effect,
        places: graded.map(({ mirror }) => onMirror(mirror, usesGatewayPath(mirror) ? "gateway" : "pods")),
        summary: `the proxies of ${listed(names)} lack a trust root that both clusters now have`,
        explanation: `A pod keeps the roots that it was injected with. ${effect === "risk" ? "Calls fail if the other cluster's issuer is under the missing root, and no handshake has shown that it is." : "One end lacks the root of the other's certificate, so their handshakes fail."}`,
        evidence: stale.flatMap(([cluster, pods]) =>
          pods
            .slice(0, MOST_PODS)
            .map((pod) =>
              evidence(
                cluster,
                pod,
                `linkerd-proxy ${TRUST_ANCHORS_ENV}`,
                keysOf(rootsOfPod(cluster, pod) ?? []),
                keysOf(shared),
              ),
            ),
        ),
        fixes: [
          fix(
            "Restart the pods with old roots",
            "They restart.",
            stale.map(([cluster, pods]) => reinject(cluster, pods, "so that its proxy gets the current roots")),
          ),
        ],
      };
    });
  },
};
