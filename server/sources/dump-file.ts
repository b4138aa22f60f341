import { statSync } from "node:fs";
import { clusterFromObjects } from "@/lib/ingest/dump";
import { isEvent } from "@/lib/ingest/events";
import { kindOf } from "@/lib/ingest/ingest";
import { DUMP_COMMAND } from "@/lib/model/kinds";
import { isRecord } from "@/lib/model/fields";
import { SNAPSHOT_FORMAT, type ClusterSnapshot } from "@/lib/model/snapshot";
import { InputError } from "../input-error";
import { isStdin } from "./files/bytes";
import { filesUnder } from "./files/folder";
import { megabytes, MOST_BYTES } from "./files/limits";
import { withoutNoise } from "./files/noise";
import { objectsIn } from "./files/objects";
import { isMeantAsDump, isPodLog } from "./files/sniff";
import { readText } from "./files/text";
import { asInputError, lineAt, refusal, STDIN, FileError, type FileRole } from "./files/file-error";

export interface Dump {
  cluster: ClusterSnapshot;
  /** When the oldest file that gave an object was written, in milliseconds since the epoch. */
  savedAt: number;
}

const DUMP: FileRole = { what: "The dump", nextStep: `Make a dump with: ${DUMP_COMMAND}` };
const NO_OBJECTS = "holds none of the Kubernetes objects that mirrorpath reads";

/** An Event or an object of a kind that we read, with its file's time. */
type Found = [object: unknown, savedAt: number];

function* foundInFile(path: string): Generator<Found> {
  const { text, savedAt } = readText(path);
  const data = withoutNoise(text);
  if (text.trim() === "") throw new FileError("is empty");
  if (data.trim() === "")
    throw new FileError(`holds only kubectl's messages or logs, from line ${lineAt(text, text.search(/\S/))} on`);
  let trouble: string | undefined = NO_OBJECTS;
  for (const object of objectsIn(data)) {
    if (kindOf(object)) {
      trouble = undefined;
      yield [object, savedAt];
    } else if (isEvent(object)) {
      yield [object, savedAt];
    } else if (trouble && isRecord(object)) {
      if (object.kind === "Config") trouble = "is a kubeconfig, which goes with --kubeconfig";
      if (object.format === SNAPSHOT_FORMAT)
        throw new InputError(
          `${path === STDIN ? "Standard input" : path} is a snapshot, which names its own clusters. Give it as --from ${path}`,
        );
    }
  }
  if (trouble) throw new FileError(trouble);
}

function* foundInFolder(folder: string): Generator<Found> {
  let size = 0;
  for (const path of filesUnder(folder, DUMP)) {
    if (isPodLog(path)) continue;
    try {
      const { text, savedAt } = readText(path);
      const data = withoutNoise(text);
      if (!isMeantAsDump(path, data)) continue;
      if ((size += data.length) > MOST_BYTES)
        throw refusal(DUMP, folder, `is larger than the limit of ${megabytes(MOST_BYTES)}`);
      for (const object of objectsIn(data)) if (kindOf(object) || isEvent(object)) yield [object, savedAt];
    } catch (error) {
      throw asInputError(error, DUMP, path);
    }
  }
}

export function isFolder(path: string): boolean {
  try {
    return !isStdin(path) && statSync(path).isDirectory();
  } catch {
    // Reading it as a file will say what is wrong.
    return false;
  }
}

/** `path` is a file, a folder, or `-` for standard input. */
export function readDump(name: string, path: string): Dump {
  let oldest = Infinity;
  function* objects(): Generator {
    try {
      for (const [object, savedAt] of isFolder(path) ? foundInFolder(path) : foundInFile(path)) {
        // Events decide nothing: not even the time at which the dump is judged.
        if (!isEvent(object)) oldest = Math.min(oldest, savedAt);
        yield object;
      }
    } catch (error) {
      throw asInputError(error, DUMP, path);
    }
    if (oldest === Infinity) throw refusal(DUMP, path, NO_OBJECTS);
  }
  const cluster = clusterFromObjects(name, objects());
  return { cluster, savedAt: oldest };
}
