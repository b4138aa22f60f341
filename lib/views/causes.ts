import { memoize } from "../memo";
import { idOf, type MirrorId } from "../model/mirror-id";
import type { EdgeKinds, Finding, Report } from "../model/report";
import { rankedCauses } from "../verdict/causes";

/** The page of a mirror or a Link. */
export interface PageRef extends MirrorId {
  page: "mirror" | "link";
}

export interface CauseSummary
  extends EdgeKinds, Pick<Finding, "id" | "code" | "severity" | "summary" | "acknowledged" | "failingCallsPerSecond"> {
  mirrorCount: number;
  /** Where its evidence and fix are. */
  shownOn: PageRef | null;
  /** Only for a finding that has no page to show it. */
  finding?: Finding;
}

function linksByFinding({ links, unmirrored }: Report): Map<string, MirrorId | undefined> {
  const byId = new Map(links.map((link) => [link.id, link]));
  return new Map(
    [...unmirrored, ...links.map(({ id, findings }) => ({ linkId: id, findings }))].flatMap(({ linkId, findings }) =>
      findings.map((id) => [id, byId.get(linkId)]),
    ),
  );
}

export const causeSummaries = memoize((report: Report): CauseSummary[] => {
  const links = linksByFinding(report);
  return rankedCauses(report).map(({ finding, mirrors }) => {
    const { id, code, severity, summary, acknowledged, failingCallsPerSecond, lane, from, to } = finding;
    const home = mirrors[0] ?? links.get(id);
    return {
      ...{ id, code, severity, summary, acknowledged, failingCallsPerSecond, lane, from, to },
      mirrorCount: mirrors.length,
      shownOn: home ? { page: mirrors.length > 0 ? "mirror" : "link", ...idOf(home) } : null,
      finding: home ? undefined : finding,
    };
  });
});
