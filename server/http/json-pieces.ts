import { isRecord } from "@/lib/model/fields";

const PIECE_CHARACTERS = 2 ** 15;
/** Deep enough to reach one object of one cluster of a snapshot. */
const DEPTH = 4;
const SHORT_LIST = 50;

/** The items of a long list are small, so they are not taken apart. */
function* wordsOf(value: unknown, depth: number): Generator<string> {
  if (depth > 0 && Array.isArray(value)) {
    yield "[";
    for (const [index, item] of value.entries()) {
      if (index > 0) yield ",";
      yield* wordsOf(item ?? null, value.length > SHORT_LIST ? 0 : depth - 1);
    }
    yield "]";
  } else if (depth > 0 && isRecord(value)) {
    yield "{";
    const entries = Object.entries(value).filter(([, field]) => field !== undefined);
    for (const [index, [key, field]] of entries.entries()) {
      yield `${index > 0 ? "," : ""}${JSON.stringify(key)}:`;
      yield* wordsOf(field, depth - 1);
    }
    yield "}";
  } else yield JSON.stringify(value);
}

/** What `JSON.stringify` gives for plain data, a piece at a time, so that a fleet's report is never held as one text. */
export function* jsonPieces(value: object): Generator<string, void> {
  let piece = "";
  for (const word of wordsOf(value, DEPTH)) {
    piece += word;
    if (piece.length < PIECE_CHARACTERS) continue;
    yield piece;
    piece = "";
  }
  if (piece) yield piece;
}
