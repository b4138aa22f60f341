import { isRecord } from "@/lib/model/lenient";
import { SNAPSHOT_FORMAT, SNAPSHOT_VERSION, snapshotSchema, type Snapshot } from "@/lib/model/snapshot";
import { InputError } from "../input-error";
import { readDocuments } from "./documents";

const NEXT_STEP = "Write a new one with mirrorpath snapshot.";

export function readSnapshot(path: string): Snapshot {
  const [document] = readDocuments(path, "The snapshot", NEXT_STEP);
  if (!isRecord(document) || document.format !== SNAPSHOT_FORMAT) {
    throw new InputError(
      `${path} is not a mirrorpath snapshot. If it is a cluster's dump, name the cluster: --from NAME=${path}`,
    );
  }
  if (typeof document.version === "number" && document.version > SNAPSHOT_VERSION) {
    throw new InputError(
      `The snapshot ${path} has format version ${document.version}, and this mirrorpath reads up to ${SNAPSHOT_VERSION}. Upgrade mirrorpath.`,
    );
  }
  const parsed = snapshotSchema.safeParse(document);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new InputError(
    `The snapshot ${path} is damaged at ${issue?.path.join(".") ?? "its top"}: ${issue?.message ?? ""}. ${NEXT_STEP}`,
  );
}
