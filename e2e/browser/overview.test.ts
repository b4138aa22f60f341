import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { editLink, scale } from "../scenarios/edits";
import { linkedFleet, snapshotOfFleet } from "../scenarios/linked-fleet";
import { nodePortPair } from "../scenarios/pairs";
import { headline, inspectScreen, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const NAMES = Array.from({ length: 30 }, (_, index) => (index === 0 ? "hub" : `edge-${index}`));

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const listed = (page: Page) => region(page, "Mirrors").getByRole("status").innerText();
const focused = (page: Page) => page.locator(":focus");

function brokenHub(exportsEach: number) {
  const clusters = linkedFleet({ names: NAMES, calls: (from) => from === 0, exportsEach });
  scale(clusters[7], "linkerd-gateway", 0);
  scale(clusters[12], "shop-app", 0);
  scale(clusters[0], "controller-edge-20", 0);
  return clusters;
}

/** Only a snapshot can say that a cluster was stale. */
function withStale(clusters, staleName: string): string[] {
  const snapshot = snapshotOfFleet(clusters);
  snapshot.clusters.find(({ name }) => name === staleName).reads.Service = { state: "stale", message: "Timed out." };
  const path = join(folder, "stale.json");
  writeFileSync(path, JSON.stringify(snapshot));
  return ["--from", path];
}

/** The labels of the graph whose text spills out of them, or that lie on one another. */
function collisions(page: Page): Promise<string[]> {
  return page.locator("[data-cluster], [data-lane]").evaluateAll((labels) => {
    const boxes = labels.map((label) => label.getBoundingClientRect());
    const meet = (a: DOMRect, b: DOMRect) =>
      a.left + 1 < b.right && b.left + 1 < a.right && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
    return labels
      .filter(
        (label, at) =>
          label.scrollWidth > label.clientWidth + 1 || boxes.some((box, other) => other !== at && meet(box, boxes[at])),
      )
      .map((label) => label.textContent);
  });
}

test("the demo's overview leads by keyboard to a cause's mirrors, and to a Link", async () => {
  const { page } = await visit(["--demo"]);
  await expect.poll(() => listed(page)).toBe("4");
  await region(page, "Mirrors").getByRole("link").first().waitFor();
  await inspectScreen(page, "overview-demo");
  await page.locator("[data-map-node]").first().waitFor();
  expect(await collisions(page)).toEqual([]);

  await page.getByRole("list", { name: "Ranked causes" }).focus();
  await page.keyboard.press("Tab");
  const count = /^List (\d+)/.exec(await focused(page).getAttribute("aria-label"))[1];
  await page.keyboard.press("Enter");
  await expect.poll(() => listed(page)).toBe(`${count} of 4`);
  expect(await focused(page).getAttribute("aria-label")).toBe("Mirrors");
  const stopsInTraffic = await page
    .getByRole("region", { name: "Traffic", exact: true })
    .locator("a:visible, button:visible, summary")
    .count();
  for (let stop = 0; stop <= stopsInTraffic; stop++) await page.keyboard.press("Shift+Tab");
  expect(await focused(page).textContent()).toMatch(/^Link east from west to east: traffic \w+, probe \w+, api \w+;/);
  await page.keyboard.press("Enter");
  await expect.poll(() => headline(page)).toContain("west → east");
});

test("a hub of thirty is drawn with no label on another, and its causes push nothing away", async () => {
  const { page } = await visit(dumpFlags(folder, ...brokenHub(24)));
  await region(page, "Mirrors").getByRole("link").first().waitFor();
  expect(await page.locator("[data-link]").count()).toBe(29);
  expect(await collisions(page)).toEqual([]);
  expect((await region(page, "Links").boundingBox()).y).toBeLessThan(300);
  await inspectScreen(page, "overview-hub");
});

test("thirty clusters and 5,000 mirrors: a window of rows, and filters that survive a reload", async () => {
  const { page } = await visit(dumpFlags(folder, ...brokenHub(174)));
  await expect.poll(() => headline(page)).toBe("232 of 5046 mirrors failing");
  const mirrors = region(page, "Mirrors");
  await mirrors.getByRole("link").first().waitFor();

  for (const [key, row] of [
    ["End", 5047],
    ["Home", 2],
    ["End", 5047],
  ]) {
    await mirrors.getByRole("rowgroup").press(key);
    await mirrors.locator(`[aria-rowindex="${row}"]`).getByRole("link").waitFor();
  }
  expect(await mirrors.getByRole("row").count()).toBeLessThan(50);

  await page.getByRole("button", { name: "232 failing" }).click();
  await mirrors.getByLabel("Namespace").selectOption("shop");
  await expect.poll(() => listed(page)).toBe("116 of 5046");
  await mirrors.getByLabel("Cluster").selectOption("edge-12");
  await mirrors.getByLabel("Link", { exact: true }).selectOption("hub → edge-12");
  await mirrors.getByLabel("Mode").selectOption("gateway");
  await mirrors.getByRole("searchbox").pressSequentially("api-17-");
  await expect.poll(() => listed(page)).toBe("1 of 5046");
  await page.reload();
  await expect.poll(() => mirrors.getByRole("link").allInnerTexts()).toEqual(["shop/api-17-edge-12"]);
  expect(await mirrors.getByRole("searchbox").inputValue()).toBe("api-17-");
  await mirrors.getByRole("button", { name: "Clear filters" }).click();
  await expect.poll(() => listed(page)).toBe("5046");
  expect(new URL(page.url()).search).toBe("");
});

test("a dense mesh is a matrix that arrow keys walk, and a stale cluster stands out", async () => {
  const clusters = linkedFleet({
    names: NAMES,
    calls: (from, to) => (from + to) % 3 !== 0,
    exportsEach: 1,
  });
  scale(clusters[7], "linkerd-gateway", 0);
  const { page } = await visit(withStale(clusters, "edge-4"));
  await page.locator('[data-link][tabindex="0"]').focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowDown");
  expect(await focused(page).getAttribute("aria-label")).toMatch(
    /^Link edge-4 from edge-3 to edge-4 \(stale\): traffic unknown/,
  );
  expect(await page.locator("[data-trouble]").allTextContents()).toEqual(["edge-4 stale", "edge-4 stale"]);
  await inspectScreen(page, "overview-mesh");
});

test("long names, markup and an unread target stay whole, apart and text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const arn = "arn:aws:eks:eu-west-1:123456789012:cluster/payments-production-blue";
  const { source, target } = nodePortPair({}, { name: "east" });
  const longName = `${"settlement-".repeat(5)}api-east`;
  source.find("Service", "podinfo-east").metadata.name = longName;
  editLink({ source, target }, { gatewayAddress: markup });
  const [, fromSource] = dumpFlags(folder, source);
  const paths = [arn, "<b>lone</b>"].flatMap((name) => ["--from", fromSource.replace(/^west/, name)]);
  const { page } = await visit(paths);
  await region(page, "Mirrors").getByRole("link", { name: longName }).first().waitFor();
  expect(await page.locator(`[data-cluster="${arn}"]`).innerText()).toContain("payments-production-blue");
  expect(await page.locator('[data-cluster="east"]').first().innerText()).toContain("not read");
  expect(await page.getByRole("main").innerText()).toContain(markup);
  expect(await page.getByRole("main").locator("img, b").count()).toBe(0);
  expect(await collisions(page)).toEqual([]);
  await inspectScreen(page, "overview-long-names");
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await collisions(page)).toEqual([]);
});

test("the search opens by key, fetches only while open, and Enter goes to what was typed", async () => {
  const { page } = await visit(["--demo"]);
  const searches = [];
  page.on("request", (request) => request.url().includes("view=search") && searches.push(request.url()));
  await page.getByRole("searchbox").pressSequentially("test/");
  expect([await page.getByRole("dialog").count(), searches]).toEqual([0, []]);

  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("option").first().waitFor();
  await inspectScreen(page, "search");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await focused(page).getAttribute("aria-label")).toBe("Search mirrors");

  await page.getByRole("button", { name: "Search", exact: true }).press("Enter");
  await page.getByRole("dialog").waitFor();
  await page.keyboard.type("link hcloud multicluster/home");
  await page.keyboard.press("Enter");
  await expect.poll(() => headline(page)).toContain("hcloud → home");

  await page.keyboard.press("/");
  await page.getByRole("dialog").getByRole("option").first().waitFor();
  await page.keyboard.press("ArrowUp");
  await page.getByRole("option", { name: /^Wall screen/, selected: true }).waitFor();
  await page.keyboard.press("Enter");
  await page.waitForURL("**/wall");
});

test("the wall fits its screen, says what it leaves out, and never shows stale data as live", async () => {
  const clusters = brokenHub(30);
  scale(clusters[0], "controller-edge-21", 0);
  const { page, dashboard } = await visit(withStale(clusters, "edge-4"), {}, "/wall");
  await expect.poll(() => headline(page)).toBe("40 of 870 mirrors failing");
  await inspectScreen(page, "wall");
  await page.setViewportSize({ width: 1920, height: 1080 });
  await page.goto(`${dashboard.url}/wall?theme=dark`);
  await page.locator("html[data-theme=dark]").waitFor();
  expect(await page.getByRole("banner").getByRole("alert").innerText()).toBe("edge-4 stale");
  expect(await region(page, "Links").innerText()).toMatch(/not shown: 17 untested[^]*hub\s*→\s*edge-7/);
  expect(await region(page, "Causes").innerText()).toContain("the worst 3 of 4");
  expect(await page.getByRole("main").locator("a, button, input").count()).toBe(0);
  await page.screenshot({ path: "test-results/screens/wall-1080.png" });
  const overflowing = (parts: Element[]) =>
    parts.filter((part) => part.scrollHeight > part.clientHeight + 1).map((part) => part.textContent);
  expect(await page.locator("html, section, li").evaluateAll(overflowing)).toEqual([]);
  await page.setViewportSize({ width: 1080, height: 1920 });
  expect(await page.locator("html, section, li").evaluateAll(overflowing)).toEqual([]);

  const other = await page.context().newPage();
  await other.goto(dashboard.url);
  expect(await other.locator("html").getAttribute("data-theme")).toBe("light");
  await other.close();

  await dashboard.stop();
  await page.getByRole("alert").getByText("STALE").waitFor();
  await page.screenshot({ path: "test-results/screens/wall-disconnected.png" });
});
