import * as z from "zod";
import { present } from "../collections";
import { isRecord } from "../model/fields";
import { probeResultSchema, withHttpStatus } from "../model/probe";
import { clusterShape, SNAPSHOT_FORMAT, SNAPSHOT_VERSION, snapshotShape, type Snapshot } from "../model/snapshot";
import { storedEvents } from "./events";
import { ingest } from "./ingest";

/** A file may have been edited, so its objects and Events are trimmed and masked again. */
export const snapshotSchema = snapshotShape.extend({
  clusters: z.array(
    clusterShape.extend({
      objects: z.array(z.unknown()).transform((objects) => objects.map(ingest).filter(present)),
      events: z.array(z.unknown()).transform(storedEvents).optional(),
    }),
  ),
  probes: z.array(probeResultSchema.transform(withHttpStatus)),
});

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
