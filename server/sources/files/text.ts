// Turns bytes into text, whatever their compression and encoding.
import { constants, gunzipSync } from "node:zlib";
import { encodingOf, isGzip } from "@/lib/ingest/encoding";
import { errorCode } from "../../input-error";
import { readBytes } from "./bytes";
import { megabytes, MOST_BYTES } from "./limits";
import { cutOff, Trouble } from "./trouble";

function decode(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  if (encoding === "utf-8") return new TextDecoder().decode(bytes);
  // TextDecoder fails on UTF-16 of a few hundred megabytes.
  const even = bytes.subarray(0, bytes.length - (bytes.length % 2));
  return (encoding === "utf-16be" ? Buffer.from(even).swap16() : even).toString("utf16le").replace(/^\ufeff/, "");
}

function gunzip(bytes: Buffer): Buffer {
  const options = { maxOutputLength: MOST_BYTES, chunkSize: 2 ** 20 };
  try {
    return gunzipSync(bytes, options);
  } catch (error) {
    if (errorCode(error) === "ERR_BUFFER_TOO_LARGE")
      throw new Trouble(`unpacks to more than the limit of ${megabytes(MOST_BYTES)}`);
    if (errorCode(error) !== "Z_BUF_ERROR") throw new Trouble("is a damaged gzip file");
    const start = decode(gunzipSync(bytes, { ...options, finishFlush: constants.Z_SYNC_FLUSH }));
    throw cutOff(start, start.length, "its gzip data ends early");
  }
}

export function textOf(packed: Buffer): string {
  const bytes = isGzip(packed) ? gunzip(packed) : packed;
  const text = decode(bytes);
  if (bytes.length % 2 === 1 && encodingOf(bytes) !== "utf-8")
    throw cutOff(text, text.length, "it ends in half a UTF-16 character");
  return text.includes("\n") ? text : text.replaceAll("\r", "\n");
}

export function readText(path: string): { text: string; savedAt: number } {
  const { bytes, savedAt } = readBytes(path);
  return { text: textOf(bytes), savedAt };
}
