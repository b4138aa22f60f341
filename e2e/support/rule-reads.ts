// Records the kinds that a piece of code reads from each cluster, remembered results included.
import type { ClusterView } from "@/lib/cluster/view";
import type { memoize } from "@/lib/memo";
import type { Kind } from "@/lib/model/objects";

export type KindsRead = Map<ClusterView, Set<Kind>>;

let current: KindsRead | undefined;

export function noteRead(cluster: ClusterView, kind: Kind): void {
  current?.set(cluster, (current.get(cluster) ?? new Set<Kind>()).add(kind));
}

export function recorded<V>(compute: () => V): [V, KindsRead] {
  const [outer, reads] = [current, (current = new Map())];
  try {
    return [compute(), reads];
  } finally {
    current = outer;
  }
}

/** Whoever is given a remembered result has read all that went into it. */
export function recordingMemoize(real: typeof memoize): typeof memoize {
  return (compute) => {
    const remembered = real((key: Parameters<typeof compute>[0]) => recorded(() => compute(key)));
    return (key) => {
      const [value, reads] = remembered(key);
      if (current) for (const [cluster, kinds] of reads) for (const kind of kinds) noteRead(cluster, kind);
      return value;
    };
  };
}
