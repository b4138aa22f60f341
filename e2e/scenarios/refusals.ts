// A snapshot as it would be with fewer rights.
import { withOtherKindsUnread } from "@/lib/model/link-credentials";
import type { Kind } from "@/lib/model/objects";
import type { Snapshot } from "@/lib/model/snapshot";
import { diagnose } from "@/lib/verdict/diagnose";

export function refusing(snapshot: Snapshot, clusterName: string, refused: Kind): Snapshot {
  const clusters = snapshot.clusters.map((cluster) =>
    cluster.name === clusterName
      ? {
          ...cluster,
          objects: cluster.objects.filter(({ kind }) => kind !== refused),
          reads: { ...cluster.reads, [refused]: { state: "forbidden" } },
          searched: cluster.searched?.filter(({ kind }) => kind !== refused),
        }
      : cluster,
  );
  return { ...snapshot, clusters };
}

/** With its targets cut down to these kinds, as a Link's credentials show them. Those reach no proxy. */
export function seenWith(kinds: Kind[], snapshot: Snapshot): Snapshot {
  const [caller, ...others] = snapshot.clusters;
  const { links } = diagnose(snapshot);
  const targets = others.map(({ name, server, reads, objects }) => ({
    name,
    server,
    source: "live" as const,
    searched: [],
    objects: objects.filter(({ kind }) => kinds.includes(kind)),
    reads: withOtherKindsUnread(Object.fromEntries(Object.entries(reads).filter(([kind]) => kinds.includes(kind))), {
      state: "forbidden",
    }),
    farSide: {
      credentials: "link" as const,
      origin: "a Secret",
      caller: caller.name,
      links: links.filter(({ target }) => target.cluster === name).map(({ id }) => id),
    },
  }));
  const proxies = snapshot.proxies.filter(({ cluster }) => cluster === caller.name);
  return { ...snapshot, clusters: [caller, ...targets], proxies };
}
