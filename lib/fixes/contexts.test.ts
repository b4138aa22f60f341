import { expect, test } from "vitest";
import { withContexts } from "./contexts";

test("known contexts are filled in and quoted, and the others keep their cluster's name", () => {
  const contexts = new Map([
    ["east", "my east"],
    ["west", undefined],
    ["north", "unused"],
  ]);
  expect(withContexts("a --context east --name east | b --context west\nc --context eastern", contexts)).toEqual({
    command: "a --context 'my east' --name east | b --context west\nc --context eastern",
    used: ["east", "west"],
  });
});

test("a flag inside a quoted word is text", () => {
  const contexts = new Map([
    ["east", "; reboot"],
    ["it's --context east ", "odd"],
  ]);
  const name = `'it'\\''s --context east '`;
  expect(withContexts(`a --context ${name} --name ${name}`, contexts).command).toBe(`a --context odd --name ${name}`);
});
