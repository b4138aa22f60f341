import { expect, test } from "vitest";
import { editLink, reportOf } from "@/e2e/scenarios/edits";
import { nodePortPair } from "@/e2e/scenarios/pairs";
import { findingMarkdown } from "./markdown";
import type { Finding } from "../model/report";

const dates = "As of 2026-09-01 12:00:00 UTC.";
const { findings, mirrors } = reportOf(editLink(nodePortPair(), { gatewayPort: "30999" }));
const [finding] = findings;

function markdownOf(changes: Partial<Finding>, command?: string): string {
  return findingMarkdown(
    { ...finding, explanation: "", ...changes },
    { mirror: mirrors[0], dates, edge: "A → B", commandOf: (step) => command ?? step.command },
  );
}

test("it has the finding, where and when, the evidence, the fix and its undoing", () => {
  const markdown = markdownOf({});
  const [{ steps, undo }] = finding.fixes;
  for (const part of [
    `## ${finding.title}\n`,
    "`test/podinfo-east` in `west`",
    "A → B, on the traffic lane",
    dates,
    "`spec.gatewayPort` is `30999`",
    ...[...steps, ...undo].map(({ command }) => `\`\`\`sh\n${command}\n\`\`\``),
  ])
    expect(markdown).toContain(part);
});

test.each([
  ["<img src=x> &amp;", String.raw`\<img src=x\> \&amp;`],
  ["![a](b) *c* `d` \\", "!\\[a\\](b) \\*c\\* `d` \\\\"],
  ["ask @all about #12", "ask `@all` about `#12`"],
  ["see https://example.test", "see `https://example.test`"],
  ["`@all`", "`@all`"],
  ["`@all", "`` `@all ``"],
  ["@a``b`", "`` @a` `` `b`"],
  ["one\n\n- two", String.raw`one\\u000a\\u000a- two`],
  ["    - item", String.raw`\- item`],
  ["1. item", String.raw`1\. item`],
])("%j stays text", (summary, written) => {
  expect(markdownOf({ summary }).split("\n")[2]).toBe(written);
});

test("nothing in a value or a command ends its fence", () => {
  const evidence = [{ ...finding.evidence[0], observed: "a``b\n<i>" }];
  const markdown = markdownOf({ evidence }, "echo '\n```\n@all'");
  expect(markdown).toContain("is ```a``b\\u000a<i>```,");
  expect(markdown).toContain("````sh\necho '\n```\n@all'\n````\n");
});
