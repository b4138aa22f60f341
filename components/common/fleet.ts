// How the graph, the matrix and the wall screen speak of clusters and Links.
import { shortNames } from "@/lib/layout/fleet-names";
import type { ClusterReport, Status } from "@/lib/model/report";
import { LANES } from "@/lib/model/vocabulary";
import { plural } from "@/lib/text";
import type { LinkSummary, OverviewView } from "@/lib/views/overview";
import { totalOf } from "@/lib/views/tally";

export interface FleetCluster {
  name: string;
  shortName: string;
  /** Why there is no current data from it. */
  trouble: string | undefined;
}

export interface Fleet {
  cluster: (name: string) => FleetCluster;
  targetOf: (link: LinkSummary) => FleetCluster;
}

const NOT_READ = "not read";
const TROUBLES: Partial<Record<ClusterReport["state"], string>> = {
  loading: "loading",
  stale: "stale",
  unreachable: "unreachable",
  unauthorized: "unauthorized",
  forbidden: "forbidden",
};

export function clusterTrouble({ state, staleBecause, isOldFile }: ClusterReport): string | undefined {
  if (isOldFile) return "stale";
  // A refusal needs someone to act, so it must not look like an outage that will pass.
  return TROUBLES[staleBecause && staleBecause !== "unreachable" ? staleBecause : state];
}

export function fleetOf({ clusters, links }: Pick<OverviewView, "clusters" | "links">): Fleet {
  const byName = new Map(clusters.map((one) => [one.name, one]));
  const shorten = shortNames([...byName.keys(), ...links.map(({ target }) => target)]);
  const cluster = (name: string): FleetCluster => {
    const read = byName.get(name);
    return { name, shortName: shorten(name), trouble: read ? clusterTrouble(read) : NOT_READ };
  };
  return {
    cluster,
    targetOf: ({ target, isTargetRead }) => ({ ...cluster(target), ...(!isTargetRead && { trouble: NOT_READ }) }),
  };
}

export function affectedMirrors({ mirrors }: LinkSummary): { status: Status; text: string } | undefined {
  const status = (["failing", "degraded"] as const).find((one) => mirrors[one]);
  return status && { status, text: `${String(mirrors[status])} ${status}` };
}

/** All that is drawn of a Link, for a screen reader or a tooltip. */
export function describeLink(link: LinkSummary, fleet: Fleet): string {
  const named = ({ name, trouble }: FleetCluster): string => (trouble ? `${name} (${trouble})` : name);
  const lanes = LANES.map((lane) => `${lane} ${link.lanes[lane] ?? "not used"}`).join(", ");
  const affected = affectedMirrors(link);
  const mirrors = `${plural(totalOf(link.mirrors), "mirror")}${affected ? `, ${affected.text}` : ""}`;
  return `Link ${link.name} from ${named(fleet.cluster(link.cluster))} to ${named(fleet.targetOf(link))}: ${lanes}; ${mirrors}`;
}

export const TINTS: Partial<Record<Status, string>> = { failing: "bg-bad-soft", degraded: "bg-warn-soft" };
