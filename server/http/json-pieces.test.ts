import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonPieces } from "./json-pieces";

test("the pieces make what JSON.stringify does", () => {
  const plain = fc.object({ maxDepth: 6, withUnicodeString: true });
  fc.assert(
    fc.property(plain, (value) => [...jsonPieces(value)].join("") === JSON.stringify(value)),
    { seed: 8, numRuns: 200 },
  );
});

test("a snapshot's many objects come in small pieces", () => {
  const objects = Array.from({ length: 20_000 }, (_, index) => ({ name: `pod-${index}` }));
  const snapshot = { clusters: [{ name: "west", objects }] };
  const pieces = [...jsonPieces(snapshot)];
  expect(pieces.join("")).toBe(JSON.stringify(snapshot));
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(33_000);
});
