import { diagnose } from "@/lib/verdict/diagnose";
import type { Snapshot } from "@/lib/model/snapshot";
import type { Report, Status } from "@/lib/model/report";
import { parseCaller } from "@/server/cli/caller";
import { readSnapshot } from "@/server/sources/snapshot-file";
import { recordings, type Recording, type RequestTruth } from "./truth";

export interface Replay extends Recording {
  snapshot: Snapshot;
}

export function replays(): Replay[] {
  return recordings().map((recording) => ({ ...recording, snapshot: readSnapshot(recording.snapshotFile) }));
}

export function replay(snapshot: Snapshot, caller?: string): Report {
  return diagnose(snapshot, { caller: caller === undefined ? undefined : parseCaller(caller) });
}

export function withoutProbes(snapshot: Snapshot): Snapshot {
  return { ...snapshot, probes: [], beliefs: [], rejections: [] };
}

export function withoutTraffic(snapshot: Snapshot): Snapshot {
  return { ...snapshot, proxies: [], trafficReads: [] };
}

export function withoutFarSide(snapshot: Snapshot): Snapshot {
  const [calling] = snapshot.clusters;
  return {
    ...snapshot,
    clusters: [calling],
    proxies: snapshot.proxies.filter(({ cluster }) => cluster === calling.name),
  };
}

/** The first cluster is the one that calls. A federated Service has the same name in the other. */
export function statusOf({ clusters, mirrors }: Report, { mirror }: RequestTruth): Status | undefined {
  return mirrors.find(
    ({ cluster, namespace, name }) => cluster === clusters[0].name && `${namespace}/${name}` === mirror,
  )?.status;
}
