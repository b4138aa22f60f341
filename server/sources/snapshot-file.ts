import { isSnapshotDocument, parseSnapshot, WRITE_A_SNAPSHOT } from "@/lib/ingest/parse-snapshot";
import type { Snapshot } from "@/lib/model/snapshot";
import { InputError } from "../input-error";
import { readFirstDocument } from "./files/documents";
import { refusal, STDIN, type FileRole } from "./files/file-error";

const SNAPSHOT: FileRole = { what: "The snapshot", nextStep: WRITE_A_SNAPSHOT };

export function readSnapshot(path: string): Snapshot {
  const document = readFirstDocument(path, SNAPSHOT);
  if (document === undefined) throw refusal(SNAPSHOT, path, "is empty");
  if (!isSnapshotDocument(document)) {
    throw new InputError(
      `${path === STDIN ? "Standard input" : path} is not a mirrorpath snapshot. If it is a cluster's dump, name the cluster: --from NAME=${path}`,
    );
  }
  const parsed = parseSnapshot(document);
  if ("problem" in parsed) throw refusal({ ...SNAPSHOT, nextStep: parsed.nextStep }, path, parsed.problem);
  return parsed;
}
