// What mirrorpath asks a cluster to let it read. The chart's ClusterRole and the far side's account are both made from this.
import { groupBy, unique } from "../collections";
import { GRANTED_KINDS, groupsOf, KINDS } from "./kinds";

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}

export const READ_VERBS = ["get", "list", "watch"];

export function clusterWideRules(): PolicyRule[] {
  const resources = [
    ...GRANTED_KINDS.flatMap((kind) => groupsOf(kind).map((group) => ({ group, plural: KINDS[kind].plural }))),
    { group: "", plural: "events" },
  ];
  return [...groupBy(resources, ({ group }) => group)].map(([group, own]) => ({
    apiGroups: [group],
    resources: unique(own.map(({ plural }) => plural)).sort(),
    verbs: READ_VERBS,
  }));
}
