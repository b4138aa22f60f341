import { unique } from "../collections";
import { isNamedBy, type MirrorId } from "../model/mirror-id";
import type { Finding, LinkReport, MirrorReport, Report } from "../model/report";
import { linkIdsOf } from "../verdict/end-to-end";

/** The part of a fleet that is looked at: some mirrors, and Links for findings that affect no mirror. */
export interface Focus {
  mirrors: MirrorId[];
  linkIds: string[];
  /** Beside those of the mirrors: the ones that their Links lead through, and those of evidence. */
  namespaces: string[];
}

export function namespacesAlong(links: readonly LinkReport[]): string[] {
  const paths = links.flatMap(({ lanes, branches }) => [...Object.values(lanes), ...branches]);
  return unique(paths.flatMap((path) => path?.hops ?? []).flatMap(({ object }) => object?.namespace ?? []));
}

export function focusOn(mirror: MirrorId, namespaces: string[]): Focus {
  return { mirrors: [mirror], linkIds: [], namespaces };
}

export function joinedFocus(all: Focus[]): Focus {
  return {
    mirrors: all.flatMap(({ mirrors }) => mirrors),
    linkIds: unique(all.flatMap(({ linkIds }) => linkIds)),
    namespaces: unique(all.flatMap(({ namespaces }) => namespaces)),
  };
}

export function inFocus(
  report: Report,
  focus: Focus,
): { mirrors: MirrorReport[]; links: LinkReport[]; findings: Finding[] } {
  const mirrors = report.mirrors.filter((mirror) => focus.mirrors.some((id) => isNamedBy(id, mirror)));
  const linkIds = [...focus.linkIds, ...mirrors.flatMap(linkIdsOf)];
  const links = report.links.filter(({ id }) => linkIds.includes(id));
  const holders = [...mirrors, ...links.filter(({ id }) => focus.linkIds.includes(id))];
  const ids = new Set(holders.flatMap(({ findings }) => findings));
  return { mirrors, links, findings: report.findings.filter(({ id }) => ids.has(id)) };
}
