import { present, unique } from "../collections";
import { ingest, kindOf } from "./ingest";
import { ALL_KINDS } from "./kinds";
import { qualifiedName } from "./objects";
import type { ClusterSnapshot } from "./snapshot";

/** A cluster from saved objects. A kind with no object among them counts as not read, not as empty. */
export function clusterFromObjects(name: string, raw: unknown[]): ClusterSnapshot {
  const kinds = unique(raw.map(kindOf));
  const objects = raw.map(ingest).filter(present);
  const lastOfEach = new Map(objects.map((object) => [`${object.kind}/${qualifiedName(object)}`, object]));
  return {
    name,
    source: "dump",
    reads: Object.fromEntries(
      ALL_KINDS.map((kind) => [kind, { state: kinds.includes(kind) ? "read" : "not-in-dump" }]),
    ),
    objects: [...lastOfEach.values()],
  };
}
