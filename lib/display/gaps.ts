// What was not evaluated, in few lines for any screen.
import { groupBy, present, unique } from "../collections";
import { listed } from "../text";
import type { NotEvaluated } from "../model/report";

export type GapLine = Omit<NotEvaluated, "kind">;

const MOST_KINDS = 12;

/** Kinds that a cluster lacks for one reason, and that one grant would bring, share a line. */
export function gapLinesOf(gaps: NotEvaluated[]): GapLine[] {
  const split = gaps.map((gap) => {
    const space = gap.kind === null ? 0 : gap.reason.indexOf(" ");
    return { gap, resource: gap.reason.slice(0, space), why: gap.reason.slice(space) };
  });
  return [
    ...groupBy(split, ({ gap, resource, why }) =>
      [gap.cluster, why, gap.permission?.replace(resource, "")].join("\n"),
    ).values(),
  ].map((alike) => {
    const [{ gap, resource, why }] = alike;
    const resources = alike.map((one) => one.resource);
    return {
      cluster: gap.cluster,
      reason: `${listed(resources.map((name) => name.split(".")[0]).filter(present), MOST_KINDS)}${why}`,
      permission: gap.permission?.replace(resource, resources.join(", ")) ?? null,
      codes: unique(alike.flatMap((one) => one.gap.codes)),
    };
  });
}
