import { deflateRawSync, inflateRawSync } from "node:zlib";

const DICTIONARY_BYTES = 8192;
/** Small, since zlib allocates its whole state anew for each bundle. */
const OPTIONS = { windowBits: 14, memLevel: 5, chunkSize: 2048 };

export interface Packed {
  /** In Latin-1, which takes a byte for each character and needs no Buffer of its own. */
  data: string;
  dictionary: Buffer;
}

/** Objects of a kind are much alike, so the first serve as a dictionary for the rest. */
export class Packer {
  private readonly dictionaries = new Map<string, Buffer>();

  pack(items: object[], kind: string): Packed {
    const text = JSON.stringify(items);
    const dictionary = this.dictionaries.get(kind) ?? Buffer.from(text.slice(0, DICTIONARY_BYTES));
    this.dictionaries.set(kind, dictionary);
    return { data: deflateRawSync(text, { ...OPTIONS, dictionary }).toString("latin1"), dictionary };
  }
}

export function unpacked({ data, dictionary }: Packed): object[] {
  return JSON.parse(inflateRawSync(Buffer.from(data, "latin1"), { ...OPTIONS, dictionary }).toString()) as object[];
}
