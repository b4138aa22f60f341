import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RULES } from "@/lib/rules";
import { recordings } from "./mesh/truth";

const codes = RULES.map(({ code }) => code).sort();

test("every rule file is registered, under the code that it is named after", () => {
  const declaring = readdirSync("lib/rules").filter(
    (name) => !/^(shared|inlets|index\.ts|kit\.ts)$|\.test\.ts$/.test(name),
  );
  expect(declaring.map((name) => name.replace(/\.ts$/, "")).sort()).toEqual(codes);
});

test.each(codes)("%s has a test, and a page that the index lists", (code) => {
  expect(existsSync(`lib/rules/${code}.test.ts`)).toBe(true);
  expect(readFileSync(`docs/findings/${code}.md`, "utf8")).toMatch(new RegExp(`^# ${code}\n`));
  expect(readFileSync("docs/findings/README.md", "utf8")).toContain(`(${code}.md)`);
});

function proofOf(code) {
  const truths = recordings().map(({ truth }) => truth);
  if (truths.some(({ fix }) => fix?.code === code && fix.findingGone))
    return "[Proven on real Linkerd](../proof.md), with its fix.";
  if (truths.some(({ fault }) => fault.codes.includes(code))) return "[Proven on real Linkerd](../proof.md).";
  return readFileSync("e2e/lab/scenarios.test.ts", "utf8").includes(`"${code}":`) ? "[Proven in the lab]" : "Inferred";
}

test.each(codes)("the page of %s claims the proof that there is", (code) => {
  expect(readFileSync(`docs/findings/${code}.md`, "utf8")).toContain(`## Proof\n\n${proofOf(code)}`);
});

test("no page outlives its rule", () => {
  expect(
    readdirSync("docs/findings").filter((name) => name !== "README.md" && !codes.includes(name.replace(/\.md$/, ""))),
  ).toEqual([]);
});
