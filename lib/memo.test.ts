import { expect, test } from "vitest";
import { memoizeByInputs, memoizeByItems } from "./memo";

const items = Array.from({ length: 10 }, (_, index) => ({ index }));
const indexes = () => memoizeByItems((list) => list.map(({ index }) => index));

test("a list with the same items has the very same result, and one with another item has its own", () => {
  const indexesOf = indexes();
  expect(indexesOf([...items])).toBe(indexesOf([...items]));
  expect(indexesOf(items.with(9, { index: 99 })).at(-1)).toBe(99);
});

test("excerpts of a list do not push out its result", () => {
  const indexesOf = indexes();
  const whole = indexesOf(items);
  expect([indexesOf(items.slice(0, 4)), indexesOf(items.slice(0, 1))]).toEqual([[0, 1, 2, 3], [0]]);
  expect(indexesOf([...items])).toBe(whole);
});

test("a list's next version does, so that old ones are not kept", () => {
  const indexesOf = indexes();
  const first = indexesOf(items);
  indexesOf(items.slice(0, 9));
  expect(indexesOf(items)).not.toBe(first);
});

test("an owner's result lasts while its inputs are the same, and no longer", () => {
  const remembered = memoizeByInputs();
  const [owner, other] = items;
  const first = remembered(owner, [items, "a"], () => ["first"]);
  expect(remembered(other, [items, "a"], () => ["other"])).toEqual(["other"]);
  expect(remembered(owner, [items, "a"], () => ["again"])).toBe(first);
  expect(remembered(owner, [[...items], "a"], () => ["changed"])).toEqual(["changed"]);
});
