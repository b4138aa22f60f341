import fc from "fast-check";
import { expect, test } from "vitest";
import { patchBetween, patched } from "./patch";
import { framed, messageReader } from "./protocol";

const SEEDED = { seed: 8, numRuns: 2000 };

/** Few keys and values, so that two of these have much in common. */
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, 0, 1, "", "a\n\ndata: b"),
    fc.array(tie("json"), { maxLength: 6 }),
    fc
      .array(fc.tuple(fc.constantFrom("a", "b", "7", "set", "__proto__", "constructor"), tie("json")), { maxLength: 4 })
      .map(Object.fromEntries),
  ),
}));

const rows = Array.from({ length: 5000 }, (_, index) => ({ name: `mirror-${index}`, status: "working" }));

test("patches reproduce a series of values to the letter, however the stream is cut, and alter none", () => {
  fc.assert(
    fc.property(fc.array(json, { minLength: 2 }), fc.integer({ min: 1, max: 40 }), (values, pieceLength) => {
      const messagesIn = messageReader();
      let held;
      for (const [index, value] of values.entries()) {
        const patch = patchBetween(values[index - 1], value);
        const [before, text] = [held, JSON.stringify(held)];
        expect(patch === undefined).toBe(text === JSON.stringify(value));
        const pieces = patch ? framed({ key: "", tag: "", patch }).match(new RegExp(`[^]{1,${pieceLength}}`, "g")) : [];
        for (const message of pieces.flatMap(messagesIn)) held = patched(held, message.patch);
        expect([JSON.stringify(held), JSON.stringify(before)]).toEqual([JSON.stringify(value), text]);
      }
    }),
    SEEDED,
  );
});

test.each([
  ["changes", rows.with(2500, { ...rows[2500], status: "failing" })],
  ["moves to the top", [{ ...rows[2500], status: "failing" }, ...rows.toSpliced(2500, 1)]],
  ["comes, and pushes the last one out", [{ name: "new" }, ...rows.slice(0, -1)]],
  ["goes", rows.slice(1)],
])("a row that %s costs a patch of its own size, and the others stay the objects they were", (_, after) => {
  const patch = patchBetween({ rows }, { rows: structuredClone(after) });
  expect(JSON.stringify(patch).length).toBeLessThan(200);
  const result = patched({ rows }, patch).rows;
  expect(result).toEqual(after);
  expect(result[4000]).toBe(after[4000]);
});
