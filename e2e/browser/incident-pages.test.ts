import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { authorizationPolicy, server } from "../scenarios/policies";
import { headline, hydrated, inspectScreen, markedEdges, useBrowser } from "../support/browser";
import { ServerPair } from "../support/server-pair";

const SAMPLE = "e2e/databases/0001-incidents/sqlite.db";
const servers = new ServerPair();
const visit = useBrowser();
const policy = authorizationPolicy("test", "podinfo");

function guardedPair() {
  const pair = nodePortPair();
  pair.target.find("Service", "podinfo").spec.ports[1].targetPort = 9898;
  pair.target.add(server("test", "podinfo", 9898), policy).settle();
  return pair;
}

test("a deleted policy is named beside the strip, and its incident is found, read and handed over after the fix", async () => {
  const pair = guardedPair();
  await servers.load(pair);
  const database = join(servers.folder, "history.db");
  writeFileSync(database, readFileSync(SAMPLE));
  const flags = ["--database", database, "--history-days", "3650"];
  const { page, dashboard } = await visit(flags, servers.env, "/mirrors/west/test/podinfo-east");
  await page.getByText("No fault began or ended in this time.").waitFor();

  await servers.target.api.delete(policy);
  const changed = page.getByRole("region", { name: "What changed" });
  await expect
    .poll(() => changed.innerText())
    .toMatch(/Started failing[^]*AuthorizationPolicy test\/podinfo in east was deleted/);
  const edges = await markedEdges(page, "error");
  await expect.poll(async () => (await dashboard.incidents("?state=ongoing")).total).toBe(1);
  await servers.target.api.create(policy);
  await expect.poll(() => changed.innerText()).toMatch(/Fault no longer seen, now untested[^]*was created/);
  await expect.poll(async () => (await dashboard.incidents("?state=ongoing")).total).toBe(0);

  const day = page.locator("[data-period=day]");
  await expect
    .poll(() => day.innerText())
    .toMatch(/\d% with no fault[^]*failing \d+ s · untested \d+ s · not watched 24 h/);
  expect(await day.locator("[data-slot=gap]").count()).toBe(47);
  await inspectScreen(page, "availability");

  await page.getByRole("link", { name: "Incidents", exact: true }).click();
  await expect.poll(() => headline(page)).toBe("4 incidents");
  await inspectScreen(page, "incidents");
  await page.getByLabel("Time").selectOption("1d");
  await page.getByLabel("Finding").selectOption("remote-policy-denies");
  await expect.poll(() => headline(page)).toBe("1 incident");
  await page.reload();
  await hydrated(page);
  await page.locator("[data-incident]").getByRole("link").click();

  await expect.poll(() => markedEdges(page, "error")).toEqual(edges);
  const story = page.getByRole("region", { name: "What happened" });
  await expect.poll(() => story.innerText()).toMatch(/was deleted[^]*Ended\.[^]*was created/);
  expect(await page.getByRole("button", { name: "Preview" }).count()).toBe(0);
  await inspectScreen(page, "incident");
  await page.getByRole("button", { name: "Copy incident as Markdown" }).click();
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  for (const words of [page.url(), "AuthorizationPolicy test/podinfo in east was deleted", "remote-policy-denies"])
    expect(markdown).toContain(words);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download its snapshot" }).click(),
  ]);
  expect(JSON.parse(readFileSync(await download.path(), "utf8")).format).toBe("mirrorpath-snapshot");

  await page.getByRole("link", { name: "See it now" }).click();
  await expect.poll(() => page.locator("h1").getAttribute("data-status")).toBe("untested");
  await servers.source.api.delete(pair.source.find("Service", "podinfo-east"));
  await expect
    .poll(() => changed.innerText())
    .toMatch(/Mirror disappeared[^]*Service test\/podinfo-east in west was deleted/);
  expect(await headline(page)).toContain("No mirror");

  const { incidents } = await dashboard.incidents("?code=link-port-wrong");
  await page.goto(`${dashboard.url}/incidents/${incidents[0].id}`);
  await expect.poll(() => markedEdges(page, "error")).toEqual(["traffic:endpoints>nodeport"]);
  await inspectScreen(page, "incident-flapping");
  await page.getByRole("button", { name: "Show its path" }).first().click();
  await expect.poll(() => markedEdges(page, "error")).toContain("traffic:service>pods");
});

test("a damaged history is a banner, and the dashboard goes on", async () => {
  await servers.load(guardedPair());
  const database = join(servers.folder, "damaged.db");
  writeFileSync(database, "not a database\n".repeat(100));
  const { page } = await visit(
    ["--database", database],
    servers.env,
    "/links/west/linkerd-multicluster/east?tab=history",
  );
  await page.getByRole("alert").getByText("History is not being saved.").waitFor();
  await page.locator("[data-period=month]").waitFor();
  await inspectScreen(page, "history-damaged");
});
