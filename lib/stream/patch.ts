// The difference between two JSON values, found in time linear in their size. JSON Patch cannot say that rows have
// moved without a quadratic search, and a list that is sorted worst first moves at every change.

export type Json = null | boolean | number | string | Json[] | JsonObject;
interface JsonObject {
  [key: string]: Json;
}

/** A run of the old list, or one item made from the old item at an index. */
type Piece = [from: number, count: number] | { at: number; patch: Patch };

export type Patch =
  | { set: Json }
  /** `keys` is there when they, or their order, changed. */
  | { fields: [string, Patch][]; keys?: string[] }
  | { pieces: Piece[] };

function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function fieldsPatch(before: JsonObject, after: JsonObject): Patch | undefined {
  const old = new Map(Object.entries(before));
  const fields = Object.entries(after).flatMap(([key, value]): [string, Patch][] => {
    const patch = patchBetween(old.get(key), value);
    return patch ? [[key, patch]] : [];
  });
  const [oldKeys, keys] = [Object.keys(before), Object.keys(after)];
  if (keys.length !== oldKeys.length || keys.some((key, index) => key !== oldKeys[index])) return { fields, keys };
  return fields.length > 0 ? { fields } : undefined;
}

function piecesPatch(before: Json[], after: Json[]): Patch | undefined {
  const oldTexts = before.map((item) => JSON.stringify(item));
  const places = new Map(oldTexts.map((text, index) => [text, index]));
  const pieces: Piece[] = [];
  let next = 0;
  let isSame = before.length === after.length;
  for (const [index, item] of after.entries()) {
    const text = JSON.stringify(item);
    isSame &&= text === oldTexts[index];
    const from = oldTexts[next] === text ? next : places.get(text);
    const last = pieces.at(-1);
    if (from === undefined) pieces.push({ at: next, patch: patchBetween(before[next], item) ?? { set: item } });
    else if (Array.isArray(last) && from === next) last[1] += 1;
    else pieces.push([from, 1]);
    next = (from ?? next) + 1;
  }
  return isSame ? undefined : { pieces };
}

/** Undefined if they are the same. */
export function patchBetween(before: Json | undefined, after: Json): Patch | undefined {
  if (Array.isArray(before) && Array.isArray(after)) return piecesPatch(before, after);
  if (isObject(before) && isObject(after)) return fieldsPatch(before, after);
  return before === after ? undefined : { set: after };
}

/** Leaves `before` as it is, and shares with it whatever did not change. */
export function patched(before: Json | undefined, patch: Patch): Json {
  if ("set" in patch) return patch.set;
  if ("pieces" in patch) {
    const old = before as Json[];
    return patch.pieces.flatMap((piece) =>
      Array.isArray(piece) ? old.slice(piece[0], piece[0] + piece[1]) : [patched(old[piece.at], piece.patch)],
    );
  }
  const values = new Map(Object.entries(before as JsonObject));
  for (const [key, change] of patch.fields) values.set(key, patched(values.get(key), change));
  return Object.fromEntries((patch.keys ?? [...values.keys()]).map((key) => [key, values.get(key) ?? null]));
}
