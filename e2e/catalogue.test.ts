import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "@/lib/rules";

const codes = RULES.map(({ code }) => code).sort();

test("every rule file is registered, under the code that it is named after", () => {
  const declaring = readdirSync("lib/rules").filter((name) =>
    /^export const \w+: \w+Rule = /m.test(readFileSync(`lib/rules/${name}`, "utf8")),
  );
  expect(declaring.map((name) => name.replace(/\.ts$/, "")).sort()).toEqual(codes);
});

test.each(codes)("%s has a test, and a page that the index lists", (code) => {
  expect(existsSync(`lib/rules/${code}.test.ts`)).toBe(true);
  expect(readFileSync(`docs/findings/${code}.md`, "utf8")).toMatch(new RegExp(`^# ${code}\n`));
  expect(readFileSync("docs/findings/README.md", "utf8")).toContain(`(${code}.md)`);
});

test("no page outlives its rule", () => {
  expect(
    readdirSync("docs/findings").filter((name) => name !== "README.md" && !codes.includes(name.replace(/\.md$/, ""))),
  ).toEqual([]);
});
