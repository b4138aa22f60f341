import { concatenated, NONE } from "../collections";
import { memoize } from "../memo";
import type { MirrorEnds, MirrorPath } from "./types";

/**
 * Makes a filter for mirrors and members of one cluster. It tests again only in the namespaces in which their ends have
 * changed, so `fits` must read nothing else that can change.
 */
export function mirrorFilter(fits: (ends: MirrorEnds) => unknown): (mirrors: MirrorPath[]) => MirrorPath[] {
  const inNamespace = memoize((all: MirrorEnds[]) => all.flatMap((ends) => [ends, ...ends.members]).filter(fits));
  const inCluster = memoize((lists: MirrorEnds[][]) => new Set(concatenated(lists.map(inNamespace))));
  return (mirrors) => {
    const fitting = mirrors[0] && inCluster(mirrors[0].endsInCluster);
    return fitting?.size ? mirrors.filter(({ ends }) => fitting.has(ends)) : NONE;
  };
}
