import { groupBy, unique } from "../collections";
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
import type { MirrorPath } from "../trace/types";
import { evidence, onMirror, type Effect, type LinkRule } from "./rule";

const MOST_PODS = 3;

/** Whether a pod was injected before one of the roots that both clusters now have. */
function isStale(cluster: ClusterView, pod: Pod, shared: Root[]): boolean {
  const own = rootsOfPod(cluster, pod);
  return own !== undefined && shared.some((root) => !sharesRoot([root], own));
}

/** Two proxies with no root in common cannot trust each other. With some in common, it depends on the issuers. */
function gradeOf(mirror: MirrorPath, target: ClusterView): Effect {
  const pairs = mirror.callers.flatMap((caller) =>
    peersOf(mirror)
      .filter(isReady)
      .map((peer) => [rootsOfPod(mirror.source, caller), rootsOfPod(target, peer)]),
  );
  const strangers = pairs.filter(([ours, theirs]) => ours && theirs && !sharesRoot(ours, theirs)).length;
  return strangers === 0 ? "risk" : strangers === pairs.length ? "breaks" : "degrades";
}

export const proxyRootsStale: LinkRule = {
  scope: "link",
  code: "proxy-roots-stale",
  title: "Proxy has old trust roots",
  reads: { source: ["ConfigMap", "Pod"], target: ["ConfigMap", "Pod", "Service"] },
  concernsCallers: true,
  check: ({ id, source, target, mirrors }) => {
    const theirs = target && trustBundleOf(target);
    const shared = trustBundleOf(source)?.roots.filter((root) => sharesRoot([root], theirs?.roots ?? [])) ?? [];
    if (!target || shared.length === 0) return [];
    const staleOn = (some: MirrorPath[]): [ClusterView, Pod[]][] => [
      [source, unique(some.flatMap(({ callers }) => callers)).filter((pod) => isStale(source, pod, shared))],
      [target, unique(some.flatMap(peersOf)).filter((pod) => isStale(target, pod, shared))],
    ];
    const affected = mirrors.filter((mirror) => staleOn([mirror]).some(([, pods]) => pods.length > 0));
    return [...groupBy(affected, (mirror) => gradeOf(mirror, target))].map(([effect, graded]) => {
      const stale = staleOn(graded);
      const names = unique(stale.flatMap(([, pods]) => pods.map((pod) => workloadOf(pod).name)));
      return {
        subject: `${id}/${effect}`,
        effect,
        places: graded.map((mirror) => onMirror(mirror, usesGatewayPath(mirror) ? "gateway" : "pods")),
        summary: `the proxies of ${listed(names)} lack a trust root that both clusters now have`,
        explanation: `A pod keeps the roots that it was injected with. ${effect === "risk" ? "Calls fail if the other cluster's issuer is under the missing root, which cannot be read from here." : "Callers and the far end have no root in common, so their handshakes fail."}`,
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
