import type { ClusterView } from "../cluster/view";
import { refOf, type ClusterObject } from "../model/objects";
import { ownerNotes } from "./ownership";
import { mergePatch, type Edit } from "./steps";
import { asCode } from "../text";

/** Sets labels or annotations on an object itself. A null takes one away. */
export function setMetadata(
  cluster: ClusterView,
  object: ClusterObject,
  field: "labels" | "annotations",
  values: Record<string, string | null>,
): Edit {
  const entries = Object.entries(values);
  const noun = field.slice(0, -1);
  const change = entries
    .map(([key, value]) =>
      value === null ? `remove the ${noun} ${asCode(key)}` : `set the ${noun} ${asCode(`${key}=${value}`)}`,
    )
    .join(" and ");
  const before = Object.fromEntries(entries.map(([key]) => [key, object.metadata[field]?.[key] ?? null]));
  return {
    steps: [
      mergePatch(cluster, `On ${object.kind} ${asCode(object.metadata.name)}, ${change}.`, object, {
        metadata: { [field]: values },
      }),
    ],
    undo: [
      mergePatch(cluster, `Restore the ${field} of ${asCode(object.metadata.name)}.`, object, {
        metadata: { [field]: before },
      }),
    ],
    notes: ownerNotes(cluster, refOf(object), change),
  };
}
