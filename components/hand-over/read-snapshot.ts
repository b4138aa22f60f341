// Loaded only when a file is opened, since it brings every rule with it.
import { diagnose } from "@/lib/verdict/diagnose";
import { encodingOf, isGzip } from "@/lib/ingest/encoding";
import { isSnapshotDocument, parseSnapshot, WRITE_A_SNAPSHOT } from "@/lib/ingest/parse-snapshot";
import { VIEWS } from "@/lib/views";
import type { OpenedFile } from "../data/opened-file";

/** A tab holds the text, its objects and the report at once. */
const MOST_BYTES = 200_000_000;
const TOO_LARGE = "is larger than 200 MB. Open it with mirrorpath serve --from FILE.";

async function unpacked(file: File): Promise<Blob> {
  let size = 0;
  const limited = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MOST_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    return await new Response(file.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limited)).blob();
  } catch {
    throw new Error(size > MOST_BYTES ? TOO_LARGE : "is a damaged gzip file.");
  }
}

async function documentIn(file: File): Promise<unknown> {
  if (file.size > MOST_BYTES) throw new Error(TOO_LARGE);
  const plain = isGzip(new Uint8Array(await file.slice(0, 2).arrayBuffer())) ? await unpacked(file) : file;
  const bytes = new Uint8Array(await plain.arrayBuffer());
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).trim();
  if (text === "") throw new Error("is empty.");
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    // The parser's message would quote the file.
    throw new Error(`is cut off, or is not valid JSON. ${WRITE_A_SNAPSHOT}`);
  }
}

/** What it throws completes a sentence that starts with the file's name. */
export async function readSnapshot(file: File): Promise<OpenedFile> {
  const document = await documentIn(file);
  if (!isSnapshotDocument(document))
    throw new Error("is not a mirrorpath snapshot. If it is a cluster's dump, run mirrorpath serve --from NAME=FILE.");
  const snapshot = parseSnapshot(document);
  if ("problem" in snapshot) throw new Error(`${snapshot.problem}. ${snapshot.nextStep}`);
  const moment = { snapshot, report: diagnose(snapshot), isLive: false, isPast: false };
  return { name: file.name, view: (name, query) => VIEWS[name](moment, query) };
}
