import { parsers } from "prettier/plugins/markdown";
import { expect, test } from "vitest";
import { reportOf } from "@/e2e/scenarios/edits";
import { inletsReport } from "@/e2e/scenarios/pairs";
import { reportMarkdown } from "./markdown-report";

const sample = reportOf(inletsReport());
const [mirror] = sample.mirrors;
const report = {
  ...sample,
  clusters: [{ ...sample.clusters[0], notice: { title: "a", cause: "b", nextStep: "c", command: "d" } }],
  notEvaluated: sample.notEvaluated.slice(0, 1),
  unmirrored: [{ ...mirror, mirror: { cluster: "a", name: "b" } }],
};
const OUR_WORDS = ["status", "severity", "lane", "from", "to", "op", "takenAt"];

function withText(change) {
  return JSON.parse(JSON.stringify(report), (key, value) =>
    typeof value === "string" && !OUR_WORDS.includes(key) ? change(value) : value,
  );
}

function nodesOf(node) {
  return [node, ...(node.children ?? []).flatMap(nodesOf)];
}

async function parsed(given) {
  return nodesOf(await parsers.markdown.parse(reportMarkdown(given, "mirrorpath diagnose"), {}));
}

test("it has the headline, every finding with its fix, and what was not seen", () => {
  const markdown = reportMarkdown(sample, "mirrorpath diagnose");
  expect(markdown).toContain("| 1 | 0 | 0 | 0 | 0 |");
  for (const { title, fixes } of sample.findings) {
    expect(markdown).toContain(`\n### ${title}\n`);
    expect(markdown).toContain(fixes[0].steps[0].command);
  }
  expect(markdown).toMatch(/### Not checked\n\n- \d+ rules? not checked/);
});

test.each([
  "<img src=x> <!--",
  "![a](https://example.test) [b]: c",
  "\n\n# title\n```\n> quote\n---\n| a |\n|--|",
  "`` @all #1 www.example.test ~~a~~ $b$ \\",
  "::error::\u001b[2J",
])("%j in every text adds no markup", async (hostile) => {
  const markup = (nodes) => nodes.map(({ type }) => type).filter((type) => !["text", "inlineCode"].includes(type));
  const nodes = await parsed(withText((text) => `${hostile} ${text} ${hostile}`));
  expect(markup(nodes)).toEqual(markup(await parsed(report)));
  for (const { value } of nodes.filter(({ type }) => type === "text")) expect(value).not.toMatch(/@|#\d|\p{Cc}/u);
});

test("a fleet's report fits in a comment, and says what it leaves out", () => {
  const many = (item, vary) => Array.from({ length: 5000 }, (_, index) => ({ ...item, ...vary(`n${index}`) }));
  const fleet = {
    ...report,
    mirrors: many(mirror, (name) => ({ name, reason: name, findings: [name] })),
    findings: many(sample.findings[0], (id) => ({ id })),
    unmirrored: many(report.unmirrored[0], (reason) => ({ reason })),
    notEvaluated: many(sample.notEvaluated[0], (cluster) => ({ cluster })),
  };
  const markdown = reportMarkdown(fleet, "mirrorpath diagnose");
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown.match(/^- and \d+ more$/gm)).toHaveLength(4);
  expect(markdown).toContain("`mirrorpath diagnose` prints them in full.");
});

test("so does one whose texts have no end", () => {
  const markdown = reportMarkdown(
    withText((text) => text + "\u0001".repeat(20_000)),
    "mirrorpath diagnose",
  );
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toContain("1 of 1 mirror failing");
});
