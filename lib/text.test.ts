import { expect, test } from "vitest";
import { asCode, listedAsCode, plainSentence, sentenceParts } from "./text";

test("a name set as code is one part of its sentence, whatever it holds", () => {
  expect(sentenceParts(`Link ${asCode("a`b")} uses ${asCode(80)}.`)).toEqual([
    { text: "Link ", isCode: false },
    { text: "a'b", isCode: true },
    { text: " uses ", isCode: false },
    { text: "80", isCode: true },
    { text: ".", isCode: false },
  ]);
});

test("a lone backtick stays text", () => {
  expect(plainSentence("`east` said ` and no more")).toBe("east said ` and no more");
});

test("the count that ends a long list is not code", () => {
  expect(listedAsCode(["a", "b", "c", "d"], 3)).toBe("`a`, `b` and 2 more");
});
