import { present } from "../collections";
import { headlineOf } from "./headline";
import type { MirrorReport, Report } from "./schema";

/** The part of a report that concerns some of its mirrors. */
export function narrowed(report: Report, isWanted: (mirror: MirrorReport) => boolean): Report {
  const mirrors = report.mirrors.filter(isWanted);
  if (mirrors.length === 0) return { ...report, links: [], mirrors, findings: [] };
  const ids = new Set(mirrors.flatMap(({ findings }) => findings));
  const linkIds = new Set(mirrors.flatMap((mirror) => [mirror, ...mirror.members]).map(({ linkId }) => linkId));
  const links = report.links
    .filter(({ id }) => linkIds.has(id))
    .map((link) => ({ ...link, findings: link.findings.filter((id) => ids.has(id)) }));
  const names = [
    ...mirrors.map(({ cluster }) => cluster),
    ...links.map(({ target }) => target.cluster ?? target.name),
  ].filter(present);
  const parts = {
    clusters: report.clusters.filter(({ name }) => names.includes(name)),
    links,
    mirrors,
    findings: report.findings.filter(({ id }) => ids.has(id)),
  };
  return {
    ...report,
    ...parts,
    headline: headlineOf(parts),
    notEvaluated: report.notEvaluated.filter(({ cluster }) => names.includes(cluster)),
  };
}
