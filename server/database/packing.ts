import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";

const [compress, decompress] = [promisify(gzip), promisify(gunzip)];

export function packed(value: object): Promise<Buffer> {
  return compress(JSON.stringify(value));
}

/** It throws if the bytes are damaged, which gzip's checksum shows. */
export async function unpacked<Value>(bytes: Uint8Array | ArrayBuffer): Promise<Value> {
  return JSON.parse((await decompress(bytes)).toString()) as Value;
}
