// Turns a file's bytes into text.
import { constants, gunzipSync } from "node:zlib";
// Node's own TextDecoder fails on UTF-16 of more than 256 MiB, which is under our limit.
import { TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { encodingOf, isGzip } from "@/lib/ingest/encoding";
import { errorCode } from "../../input-error";
import { readBytes } from "./bytes";
import { megabytes, MOST_BYTES } from "./limits";
import { cutOff, FileError } from "./file-error";

function decode(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

function gunzip(bytes: Buffer): Buffer {
  const options = { maxOutputLength: MOST_BYTES, chunkSize: 2 ** 20 };
  try {
    return gunzipSync(bytes, options);
  } catch (error) {
    if (errorCode(error) === "ERR_BUFFER_TOO_LARGE")
      throw new FileError(`unpacks to more than the limit of ${megabytes(MOST_BYTES)}`);
    if (errorCode(error) !== "Z_BUF_ERROR") throw new FileError("is a damaged gzip file");
    const start = decode(gunzipSync(bytes, { ...options, finishFlush: constants.Z_SYNC_FLUSH }));
    throw cutOff(start, start.length, "its gzip data ends early");
  }
}

export function readText(path: string): { text: string; savedAt: number } {
  const { bytes: stored, savedAt } = readBytes(path);
  const bytes = isGzip(stored) ? gunzip(stored) : stored;
  const text = decode(bytes);
  if (bytes.length % 2 === 1 && encodingOf(bytes) !== "utf-8")
    throw cutOff(text, text.length - 1, "it ends in half a UTF-16 character");
  return { text, savedAt };
}
