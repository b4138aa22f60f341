import type { Duplex } from "node:stream";

/** Joins two connections, so that the end of either ends both. */
export function splice(one: Duplex, other: Duplex): void {
  one.on("error", () => other.destroy()).pipe(other);
  other.on("error", () => one.destroy()).pipe(one);
}

/** Calls back with a connection's first line, and leaves what follows it to be read. */
export function onFirstLine(socket: Duplex, handle: (words: string[]) => void): void {
  socket
    .on("error", () => undefined)
    .once("data", (chunk: Buffer) => {
      const end = chunk.indexOf("\n");
      socket.pause().unshift(chunk.subarray(end + 1));
      handle(chunk.subarray(0, end).toString().split(" "));
    });
}
