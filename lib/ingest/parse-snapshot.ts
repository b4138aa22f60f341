import { isRecord } from "../model/fields";
import { SNAPSHOT_FORMAT, SNAPSHOT_VERSION, snapshotSchema, type Snapshot } from "../model/snapshot";

/** `problem` completes "The snapshot …". */
export interface SnapshotRefusal {
  problem: string;
  nextStep: string;
}

export const WRITE_A_SNAPSHOT = "Write a new one with mirrorpath snapshot.";

export function isSnapshotDocument(document: unknown): document is Record<string, unknown> {
  return isRecord(document) && document.format === SNAPSHOT_FORMAT;
}

export function parseSnapshot(document: Record<string, unknown>): Snapshot | SnapshotRefusal {
  if (typeof document.version === "number" && document.version > SNAPSHOT_VERSION) {
    return {
      problem: `has format version ${document.version}, and this mirrorpath reads up to ${SNAPSHOT_VERSION}`,
      nextStep: "Upgrade mirrorpath.",
    };
  }
  const parsed = snapshotSchema.safeParse(document);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  return {
    problem: `is damaged at ${issue?.path.join(".") ?? "its top"}: ${issue?.message ?? ""}`,
    nextStep: WRITE_A_SNAPSHOT,
  };
}
