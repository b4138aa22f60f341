// What was not evaluated, in few lines for any screen.
import { groupBy, isNonEmpty, unique } from "../collections";
import { isKind, KINDS } from "../model/kinds";
import type { NotEvaluated, Report } from "../model/report";
import { listed } from "../text";
import { hasNoCurrentData } from "./causes";
import { gapReason, permissionToRead, rightsScope } from "./gap-words";

export type GapLine = Omit<NotEvaluated, "kind" | "state">;

const MOST_KINDS = 12;

/** Kinds that a cluster lacks for one reason, and that one grant would bring, share a line. */
export function gapLinesOf(gaps: readonly NotEvaluated[]): GapLine[] {
  const groups = groupBy(gaps, ({ cluster, kind, state, reason, permission }) =>
    JSON.stringify([cluster, isKind(kind) ? [state, permission && rightsScope(kind)] : reason]),
  );
  return [...groups.values()].map((alike) => {
    const [{ cluster, state, reason, permission }] = alike;
    const kinds = unique(alike.map(({ kind }) => kind)).filter(isKind);
    const codes = unique(alike.flatMap((gap) => gap.codes));
    if (!state || !isNonEmpty(kinds)) return { cluster, reason, permission, codes };
    const plurals = listed(
      kinds.map((kind) => KINDS[kind].plural),
      MOST_KINDS,
    );
    return { cluster, reason: gapReason(plurals, state), permission: permission && permissionToRead(kinds), codes };
  });
}

/** A cluster that cannot be read, or is not read at all, has a notice that says so once. */
export function gapsBesideNotices({
  clusters,
  notEvaluated,
}: Pick<Report, "clusters" | "notEvaluated">): NotEvaluated[] {
  const hasTargetNotice = clusters.some(({ targetNotice }) => targetNotice);
  return notEvaluated.filter(({ cluster: name }) => {
    const cluster = clusters.find((one) => one.name === name);
    return cluster ? !hasNoCurrentData(cluster) : !hasTargetNotice;
  });
}
