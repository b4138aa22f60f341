// Reads a file, a pipe or standard input to its end, within the size limit.
import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { isatty } from "node:tty";
import { errorCode } from "../../input-error";
import { megabytes, MOST_BYTES } from "./limits";
import { STDIN, FileError } from "./file-error";

export interface Saved {
  bytes: Buffer;
  /** Milliseconds since the epoch. */
  savedAt: number;
}

const TOO_LARGE = `is larger than the limit of ${megabytes(MOST_BYTES)}`;

export function isStdin(path: string): boolean {
  return path === STDIN || path === "/dev/stdin";
}

function readSome(descriptor: number, buffer: Buffer): number {
  for (;;) {
    try {
      return readSync(descriptor, buffer);
    } catch (error) {
      // Windows ends a pipe with an error.
      if (errorCode(error) === "EOF") return 0;
      if (errorCode(error) !== "EAGAIN") throw error;
      // The parent left the pipe non-blocking, and the writer is slow.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}

function readStream(descriptor: number): Saved {
  if (isatty(descriptor)) throw new FileError("is a terminal: pipe the data in, or name a file");
  const buffer = Buffer.allocUnsafe(2 ** 16);
  const chunks: Buffer[] = [];
  let total = 0;
  for (let size; (size = readSome(descriptor, buffer)) > 0;) {
    if ((total += size) > MOST_BYTES) throw new FileError(TOO_LARGE);
    chunks.push(Buffer.from(buffer.subarray(0, size)));
  }
  return { bytes: Buffer.concat(chunks), savedAt: Date.now() };
}

export function readBytes(path: string): Saved {
  // `/dev/stdin` cannot be opened where standard input is a socket.
  if (path === STDIN || (isStdin(path) && fstatSync(0).isSocket())) return readStream(0);
  const descriptor = openSync(path, "r");
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return readStream(descriptor);
    if (stats.size > MOST_BYTES) throw new FileError(TOO_LARGE);
    return { bytes: readFileSync(descriptor), savedAt: stats.mtimeMs };
  } finally {
    closeSync(descriptor);
  }
}
