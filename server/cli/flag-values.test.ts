import { expect, test } from "vitest";
import { parseDuration } from "./duration";
import { impersonatedGroups } from "./linkerd-flags";

test.each([
  ["5m0s", 300_000],
  ["1.5h", 5_400_000],
  ["500ms", 500],
  ["90", 90_000],
  ["0", 0],
])("%s is a duration", (text, milliseconds) => expect(parseDuration(text)).toBe(milliseconds));

test.each(["", "m", "-1s", "1d", "5m 0s", "1m30", "25h"])("%j is none", (text) => {
  expect(() => parseDuration(text)).toThrow("Give a duration");
});

test.each([
  ["[]", []],
  ["[dev,system:masters]", ["dev", "system:masters"]],
  ['["a,b","c ""d""",e]', ["a,b", 'c "d"', "e"]],
  ["CN=ops,DC=example", ["CN=ops,DC=example"]],
])("--as-group=%s", (text, groups) => expect(impersonatedGroups(text)).toEqual(groups));
