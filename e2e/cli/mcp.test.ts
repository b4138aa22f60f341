// The built server, asked by the SDK's own client.
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { editLink, scale } from "../scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "../scenarios/linked-fleet";
import { nodePortPair } from "../scenarios/pairs";
import { dumpFlags, dumpText, snapshotFlags } from "../support/dumps";
import { CLI, mirrorpath, scratchFolder } from "../support/programs";

const folder = scratchFolder();

async function connected(...flags) {
  const client = new Client({ name: "test", version: "1" });
  const env = { HOME: folder };
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, "mcp", ...flags], env, stderr: "ignore" }),
  );
  onTestFinished(() => client.close());
  const ask = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return `${isError ? "Refused: " : ""}${content[0].text}`;
  };
  return { client, ask };
}

test("an assistant finds what fails, gets its fix by a pasted URL, and then sees it fixed", async () => {
  const { source, target } = editLink(nodePortPair(), { gatewayPort: "4143" });
  const flags = dumpFlags(folder, source, target);
  const { client, ask } = await connected(...flags);
  expect((await client.listTools()).tools.map(({ name, annotations }) => [name, annotations.readOnlyHint])).toEqual(
    ["list_failing", "diagnose", "explain", "list_incidents"].map((name) => [name, true]),
  );
  const list = await ask("list_failing");
  expect(list).toMatch(/\*\*failing:\*\* `test\/podinfo-east`[^]*`link-port-wrong`/);
  expect(list).not.toContain("kubectl");
  const name = "http://podinfo-east.test.svc.cluster.local:9898/";
  expect(await ask("diagnose", { name })).toMatch(/```sh\nkubectl .*patch links.*31500/);
  expect(await ask("explain", { code: "link-port-wrong" })).toMatch(/^# .*link-port-wrong/);
  expect(await ask("diagnose", { name: "cart" })).toBe(
    "Refused: There is no mirror cart. Choose among test/podinfo-east.",
  );
  expect(await ask("explain", { code: "../../README" })).toMatch(/^Refused: There is no finding code/);

  writeFileSync(flags[1].split("=")[1], dumpText(nodePortPair().source));
  expect(await ask("diagnose", { name })).toMatch(/^## ○ mirrorpath: untested/);
});

test("answers stay short for a large outage", async () => {
  const clusters = linkedFleet({ names: ["hub", "east"], calls: (from) => from === 0, exportsEach: 300 });
  scale(clusters[1], "linkerd-gateway", 0);
  const { ask } = await connected(...snapshotFlags(folder, snapshotOfFleet(clusters)));
  for (const text of await Promise.all([ask("list_failing"), ask("diagnose", { link: "east" })])) {
    expect(text).toContain("300 of 300 mirrors");
    expect(text.length).toBeLessThan(4000);
  }
});

test("with no cluster it says why, and still lists incidents", async () => {
  const database = join(folder, "sample.db");
  copyFileSync("e2e/databases/0001-incidents/sqlite.db", database);
  const { ask } = await connected("--database", database);
  expect(await ask("list_failing")).toMatch(/^Refused: There is no kubeconfig/);
  const [, row] = (await ask("list_incidents", { code: "link-port-wrong" })).split("\n");
  expect(await ask("list_incidents", { id: row.split(" ")[0] })).toContain("spec.gatewayPort: 31500 → 4143");
  expect(await ask("list_incidents", { since: "yesterday" })).toMatch(/^Refused: .*must be a time/s);
});

test("a history that nothing has recorded is not taken for a quiet night", async () =>
  expect(await (await connected()).ask("list_incidents")).toContain("has no history yet"));

test("it refuses a dump on standard input", async () =>
  expect(await mirrorpath(["mcp", "--from", "west=-"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("uses standard input itself"),
  }));
