/** A change in Linkerd's behaviour, with the first edge and the first 2.x release that have it. */
export interface BehaviourChange {
  edge: [year: number, month: number, number: number];
  minor: number;
}

export const POLICY_CONTROLLER_ADDED: BehaviourChange = { edge: [21, 8, 3], minor: 11 };
export const INJECTOR_SKIPS_KUBE_SYSTEM: BehaviourChange = { edge: [22, 2, 1], minor: 12 };
export const SMI_MOVED_OUT: BehaviourChange = { edge: [21, 12, 2], minor: 12 };
export const HTTP_ROUTED_BY_POLICY: BehaviourChange = { edge: [23, 3, 2], minor: 13 };
export const CONTROLLER_HOLDS_LEASE: BehaviourChange = { edge: [23, 6, 3], minor: 14 };
export const REMOTE_DISCOVERY_ADDED: BehaviourChange = { edge: [23, 8, 2], minor: 14 };
export const PROBE_HAS_THRESHOLD: BehaviourChange = { edge: [24, 9, 3], minor: 17 };
export const PROBE_THRESHOLD_DEFAULTED: BehaviourChange = { edge: [24, 10, 2], minor: 17 };
export const LINK_V1ALPHA2: BehaviourChange = { edge: [24, 11, 1], minor: 17 };
export const FEDERATION_ADDED: BehaviourChange = { edge: [24, 11, 2], minor: 17 };
export const LINK_PARSED_IN_PARTS: BehaviourChange = { edge: [25, 1, 1], minor: 18 };
export const LINK_V1ALPHA3: BehaviourChange = { edge: [25, 3, 3], minor: 18 };
export const LINK_EXCLUDES_LABELS: BehaviourChange = { edge: [25, 3, 4], minor: 18 };
export const TCP_ROUTED_BY_POLICY: BehaviourChange = { edge: [24, 11, 2], minor: 17 };
export const UNDECLARED_PORTS_FORBIDDEN: BehaviourChange = { edge: [25, 7, 1], minor: 19 };
export const CLEANUP_RESPECTS_NAMESPACES: BehaviourChange = { edge: [26, 5, 1], minor: 20 };

export function tagOf(image: string | undefined): string | undefined {
  return /:([^:/]+)$/.exec((image ?? "").replace(/@.*/, ""))?.[1];
}

function ordinal([year, month, number]: readonly number[]): number {
  return ((year ?? 0) * 100 + (month ?? 0)) * 100 + (number ?? 0);
}

/** Whether a release such as `edge-24.2.4` or `enterprise-2.17.1` has a change. Undefined for a name we cannot place. */
export function hasChange(version: string | undefined, change: BehaviourChange): boolean | undefined {
  const edge = /^(?:edge|preview)-(\d+)\.(\d+)\.(\d+)/.exec(version ?? "");
  if (edge) return ordinal(edge.slice(1).map(Number)) >= ordinal(change.edge);
  const release = /^(?:stable|enterprise|version)-2\.(\d+)\b/.exec(version ?? "");
  return release ? Number(release[1]) >= change.minor : undefined;
}
