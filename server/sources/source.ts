import type { Snapshot } from "@/lib/model/snapshot";

/** Where snapshots come from: live clusters, files or the demo. */
export interface Source {
  /** Whether it reads clusters as they are now. Only then is anything probed. */
  readonly isLive: boolean;
  /** Goes up whenever `snapshot` would give other objects or read states. */
  readonly revision: number;
  snapshot: () => Snapshot;
  /** Resolves when every cluster has been read once, or has failed to be. */
  settled: () => Promise<void>;
  stop: () => void;
}

export function fixedSource(snapshot: Snapshot): Source {
  return {
    isLive: false,
    revision: 0,
    snapshot: () => snapshot,
    settled: () => Promise.resolve(),
    stop: () => undefined,
  };
}
