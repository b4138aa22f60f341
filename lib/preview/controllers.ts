// What the controllers of Kubernetes and Linkerd would do after a fix's steps.
import { present } from "../collections";
import { isReady } from "../cluster/pods";
import { LEASE_PREFIX } from "../model/linkerd-keys";
import { controllerOf } from "../linkerd/link";
import type { WeighedFault } from "../verdict/weigh";
import type { LinkPath } from "../trace/types";
import type { Draft } from "./draft";
import type { LinkDraft } from "./link-draft";
import { followLink } from "./mirror-endpoints";
import { followExports } from "./mirror-services";
import { followPods } from "./pod-endpoints";
import type { Rollouts } from "./rollouts";
import { asCode } from "../text";

/** One cluster as a fix changes it, and the rollouts that the fix starts there. */
export interface Simulation {
  draft: Draft;
  rollouts: Rollouts;
}

/** A controller that was down takes its Lease. One that runs and has none may lack the right to. */
function takeLease({ source, link, path }: LinkDraft, leader: string): void {
  const lease = source.view.get("Lease", link.metadata.namespace, `${LEASE_PREFIX}${link.metadata.name}`);
  if (!lease || source.view.get("Pod", link.metadata.namespace, lease.spec.holderIdentity ?? "")) return;
  if (path.controller.pods.some(isReady))
    source.cannotTell(
      `Whether the controller of Link ${asCode(link.metadata.name)} would get its Lease. The controller does not hold the Lease now.`,
    );
  else source.put({ ...lease, spec: { holderIdentity: leader } });
}

function linkDraftOf(
  path: LinkPath,
  simulations: Map<string, Simulation>,
  others: WeighedFault[],
): LinkDraft | undefined {
  const simulation = simulations.get(path.source.name);
  const { namespace, name } = path.link.metadata;
  const link = simulation?.draft.view.get("Link", namespace, name);
  if (!simulation || !link || path.source.isRendered) return undefined;
  const { draft: source, rollouts } = simulation;
  const { workload, pods, deployments } = controllerOf(source.view, link);
  const leader = pods.find(isReady);
  if (!leader && (pods.length > 0 || deployments[0]?.spec.replicas === 0)) return undefined;

  const startsOver = source.hasRevised(link) || (!!workload && rollouts.has(workload));
  const isHindered = others.some(({ places }) =>
    places.some((place) => place.link === path && place.lane === "api" && place.effect === "breaks"),
  );
  if (isHindered) {
    if (startsOver)
      source.cannotTell(
        `What the controller of Link ${asCode(name)} would write. That controller has a fault of its own.`,
      );
    return undefined;
  }
  const draft = { path, link, source, target: path.target && simulations.get(path.target.name)?.draft, startsOver };
  if (leader && startsOver) takeLease(draft, leader.metadata.name);
  return draft;
}

/** `others` are the faults that the fix is not for. Gives the Links whose controllers work. */
export function runControllers(
  simulations: Map<string, Simulation>,
  links: LinkPath[],
  others: WeighedFault[],
): LinkDraft[] {
  for (const { draft, rollouts } of simulations.values()) {
    draft.author = "controllers";
    const { view } = draft;
    // Kubernetes deletes a Service's Endpoints with it.
    for (const one of [...view.all("Endpoints"), ...view.all("EndpointSlice")]) {
      const { namespace, name, labels } = one.metadata;
      const owner = { kind: "Service", namespace, name: labels?.["kubernetes.io/service-name"] ?? name };
      if (draft.hasRevised(owner) && !view.get("Service", namespace, owner.name)) draft.remove(one);
    }
    rollouts.run();
    followPods(draft);
  }
  const working = links.map((path) => linkDraftOf(path, simulations, others)).filter(present);
  working.forEach(followExports);
  working.forEach(followLink);
  return working;
}
