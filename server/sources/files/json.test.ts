import { expect, test } from "vitest";
import { jsonAt } from "./json";

test.each(["}", '"}', "\\", '\\"]', "\\\\", ""])("a value ends at its own bracket, with the text %j in it", (text) => {
  const json = JSON.stringify({ [text]: [text] });
  expect(jsonAt(`${json}{"next":1}`, 0)).toEqual({ value: { [text]: [text] }, end: json.length });
});
