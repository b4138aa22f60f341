// What one moment says of an incident.
import { workloadOf } from "../cluster/pods";
import { unique, uniqueBy, type NonEmpty } from "../collections";
import { harmOf } from "../history/timeline";
import type { Incident } from "../model/incident";
import { idOf, keyOf, type MirrorId } from "../model/mirror-id";
import type { Report } from "../model/report";
import type { Snapshot } from "../model/snapshot";
import { STATUSES } from "../model/vocabulary";
import { tracePaths } from "../trace/paths";
import { isRisk, type IncidentEnd, type IncidentRecord } from "./record";
import type { Trouble } from "./troubles";

/** Tells whether a mirror is one of these. */
function among(mirrors: readonly MirrorId[]): (mirror: MirrorId) => boolean {
  const names = new Set(mirrors.map(({ name }) => name));
  const keys = new Set(mirrors.map(keyOf));
  return (mirror) => names.has(mirror.name) && keys.has(keyOf(mirror));
}

/** A record of one instant, with no id. */
export function sightingOf(troubles: NonEmpty<Trouble>, at: string): IncidentRecord {
  const mirrors = unique(troubles.flatMap((trouble) => trouble.mirrors));
  return {
    id: "",
    cluster: troubles[0].cluster,
    links: unique(troubles.flatMap(({ links }) => links)).map((link) => ({
      id: link.id,
      ...idOf(link),
      target: link.target.cluster ?? link.target.name,
    })),
    startedAt: at,
    isStartSeen: true,
    lastSeenAt: at,
    returns: 0,
    end: null,
    findings: troubles.map(({ id, code, status, title, summary }) => ({
      ...{ id, code, status, title, summary },
      ...{ firstSeenAt: at, lastSeenAt: at, changes: null },
    })),
    mirrors: mirrors.map(idOf),
    callers: mirrors.flatMap(({ cluster, callers }) =>
      callers
        .filter((caller) => harmOf(caller) > 0)
        .map(({ kind, namespace, name }) => ({ cluster, kind, namespace, name, isSeen: true })),
    ),
    stretches: [{ from: at, until: at }],
    counts: [],
  };
}

/** The workloads that may call these mirrors. */
export function possibleCallers(snapshot: Snapshot, mirrors: readonly MirrorId[]): Incident["callers"] {
  const isWanted = among(mirrors);
  return tracePaths(snapshot).flatMap(({ cluster: { name: cluster }, mirrors: paths }) => {
    const own = paths.filter(({ service: { metadata } }) => isWanted({ ...metadata, cluster }));
    const workloads = unique(own.map(({ callers }) => callers)).flatMap((pods) => pods.map(workloadOf));
    return uniqueBy(workloads, ({ namespace, name }) => `${namespace}/${name}`).map((workload) => ({
      cluster,
      ...workload,
      isSeen: false,
    }));
  });
}

/** The worst status of what an incident affected. A finding also goes away when its cluster can no longer be read. */
export function statusAfter(record: IncidentRecord, report: Report): IncidentEnd["status"] {
  const links = report.links.filter(({ id }) => record.links.some((link) => link.id === id));
  const affected = record.mirrors.length > 0 ? report.mirrors.filter(among(record.mirrors)) : links;
  const isRead = report.clusters.some(
    ({ name, reads }) => name === record.cluster && reads.Service === "read" && reads.Link === "read",
  );
  const hasOwnPlace = record.mirrors.length + record.links.length > 0;
  return (
    STATUSES.find((status) => affected.some((one) => one.status === status)) ??
    (isRead && hasOwnPlace ? "absent" : "unknown")
  );
}

/** For an incident that has just ended. Undefined if its findings went away. */
export function findingAfter(record: IncidentRecord, report: Report): IncidentEnd["finding"] {
  const last = new Set(record.findings.flatMap(({ id, lastSeenAt }) => (lastSeenAt === record.lastSeenAt ? id : [])));
  const standing = report.findings.filter(({ id, severity }) => last.has(id) && severity !== "info");
  if (standing.length === 0) return undefined;
  if (standing.some(({ acknowledged }) => acknowledged)) return "acknowledged";
  return isRisk(record) ? "outage" : "warning";
}
