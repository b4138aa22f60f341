import { groupBy } from "../collections";
import { memoize } from "../memo";
import { isHeadless } from "../cluster/services";
import { objectSearch, type ClusterView } from "../cluster/view";
import type { Link, Service } from "../model/objects";
import { splitList } from "../net/ip";
import * as keys from "../model/linkerd-keys";
import { targetNameOf } from "./link";

export type MirrorMode = "gateway" | "headless" | "remote-discovery" | "federated";

export function isMirror({ metadata: { labels } }: Service): boolean {
  return labels?.[keys.MIRRORED_SERVICE] === "true" && !labels[keys.MIRRORED_GATEWAY];
}

export const mirrorsOf = objectSearch("Service", (services) => services.filter(isMirror));

/** For an export, or for one host of a headless export. */
export function mirrorNameOf(link: Link, name: string): string {
  return `${name}-${targetNameOf(link)}`;
}

export function federatedName(member: string): string {
  return `${member}-federated`;
}

/** The longest name that a Service may have. The controller never shortens one. */
export const LONGEST_NAME = 63;

const mirrorsByTarget = memoize((mirrors: readonly Service[]) => groupBy(mirrors, mirroredCluster));

export function mirroredCluster({ metadata }: Service): string | undefined {
  return metadata.labels?.[keys.CLUSTER_NAME];
}

export function mirrorsOfLink(cluster: ClusterView, link: Link): Service[] {
  return mirrorsByTarget(mirrorsOf(cluster)).get(targetNameOf(link)) ?? [];
}

export function modeOf(mirror: Service): MirrorMode {
  const { labels } = mirror.metadata;
  if (mirroredCluster(mirror) === undefined) return "federated";
  if (labels?.[keys.REMOTE_DISCOVERY] !== undefined) return "remote-discovery";
  return isHeadless(mirror) || labels?.[keys.HEADLESS_PARENT] !== undefined ? "headless" : "gateway";
}

/** The exported Service that a mirror stands for. A per-pod mirror also names one of its hosts. */
export interface ExportName {
  name: string;
  hostname?: string;
}

export interface Member {
  name: string;
  cluster?: string;
}

/** A federated Service's members. The one in its own cluster comes last, and names no cluster. */
export function membersOf({ metadata: { annotations } }: Service): Member[] {
  const remote = splitList(annotations?.[keys.REMOTE_DISCOVERY]).map((member) => {
    const [name = "", cluster = ""] = member.split("@");
    return { name, cluster };
  });
  return [...remote, ...splitList(annotations?.[keys.LOCAL_DISCOVERY]).map((name) => ({ name }))];
}

export const exportNameOf = memoize((mirror: Service): ExportName => {
  const suffix = `-${mirroredCluster(mirror) ?? ""}`;
  const withoutSuffix = (name: string): string => (name.endsWith(suffix) ? name.slice(0, -suffix.length) : name);
  const parent = mirror.metadata.labels?.[keys.HEADLESS_PARENT];
  const own = withoutSuffix(mirror.metadata.name);
  return parent === undefined ? { name: own } : { name: withoutSuffix(parent), hostname: own };
});

/** The labels by which a Service usually asks to be exported. */
export function exportLabelsOf({ metadata: { labels = {} } }: Service): Record<string, string> {
  return Object.fromEntries(Object.entries(labels).filter(([key]) => key.startsWith("mirror.linkerd.io/")));
}
