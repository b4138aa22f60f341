// The pages as someone on call moves through them, in a small window.
import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { linkedFleet } from "../scenarios/linked-fleet";
import { editLink, scale } from "../scenarios/edits";
import { nodePortPair, settled } from "../scenarios/pairs";
import { headline, inspectScreen, markedEdges, resize, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const LAPTOP = { width: 1280, height: 720 };

async function isInView(locator: Locator): Promise<boolean> {
  const { x, y, width, height } = await locator.boundingBox();
  return x >= 0 && y >= 0 && x + width <= LAPTOP.width && y + height <= LAPTOP.height;
}

const openFindings = (page: Page) => page.locator("[data-toggle][aria-expanded=true]").allInnerTexts();
const mirrorList = (page: Page) => page.getByRole("region", { name: "Mirrors", exact: true });

test("the verdict, a ten-hop path, the cause and its fix share one screen, and the inspector opens in view", async () => {
  const { page } = await visit(["--demo"], {}, "/mirrors/hcloud/test/podinfo-home");
  await resize(page, LAPTOP);
  for (const part of ["h1", "[data-cause]", '[data-id="traffic:client"]', '[data-id="traffic:pods"]', "pre:visible"])
    await expect.poll(() => isInView(page.locator(part)), { message: part }).toBe(true);
  const titles = await page.locator("[data-toggle]").allInnerTexts();
  expect(titles.map((title) => title[0])).toEqual(["1", "2", "3", "4"]);
  expect(await openFindings(page)).toEqual([titles[0]]);
  await page.screenshot({ path: "test-results/screens/laptop-mirror.png" });

  await page.locator('[data-part="probe:client>mirror"]').click();
  const selection = page.getByRole("region", { name: "Selection" });
  await selection.locator("mark").first().waitFor();
  await expect.poll(() => isInView(selection)).toBe(true);
  await selection.getByRole("button", { name: /see the fix/ }).click();
  await expect.poll(() => openFindings(page)).toEqual([titles[2]]);
  await expect.poll(() => isInView(page.locator("[data-code=probe-service-replaced] pre:visible"))).toBe(true);

  await page.locator("[data-toggle]").last().press("Enter");
  await expect.poll(() => openFindings(page)).toEqual([titles[2], titles[3]]);
  await expect.poll(() => page.locator(":focus").innerText()).toBe(titles[3]);
});

test("the last of twelve causes on a Link leads to its own fix, and the others can be shown", async () => {
  const pair = nodePortPair();
  const exported = pair.target.find("Service", "podinfo");
  for (let index = 10; index < 22; index++) {
    const namespace = `team-${index}`;
    const metadata = { ...exported.metadata, namespace };
    pair.target.add({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    pair.target.add({ ...exported, metadata, spec: { ...exported.spec, clusterIP: `10.53.9.${index}` } });
  }
  const { page } = await visit(dumpFlags(folder, pair.source, pair.target));
  await resize(page, LAPTOP);
  await page.getByRole("link", { name: /^Path and fix.*team-21/ }).click();
  const command = page.locator("article pre:visible");
  await expect.poll(() => command.allInnerTexts()).toEqual(["kubectl --context west create namespace team-21"]);
  await expect.poll(() => isInView(command)).toBe(true);
  await page.getByRole("button", { name: "Show 1 more finding" }).click();
  await expect.poll(() => page.locator("article").count()).toBe(12);
});

test("Back from a mirror leads to the same rows, and a count keeps the other filters", async () => {
  const clusters = linkedFleet({ names: ["hub", "a", "b"], calls: (from) => from === 0, exportsEach: 150 });
  scale(clusters[1], "linkerd-gateway", 0);
  const { page } = await visit(dumpFlags(folder, ...clusters));
  await resize(page, LAPTOP);
  const rows = mirrorList(page).getByRole("rowgroup");
  await rows.scrollIntoViewIfNeeded();
  await rows.evaluate((list) => list.scrollTo(0, 8000));
  const row = rows.locator('[aria-rowindex="222"]').getByRole("link");
  const [name, place] = [await row.innerText(), await row.boundingBox()];
  await row.click();
  await expect.poll(() => headline(page)).toContain(name);
  await page.goBack();
  await expect.poll(async () => Math.abs((await row.boundingBox()).y - place.y)).toBeLessThan(2);

  await mirrorList(page).getByLabel("Namespace").selectOption("shop");
  await page.getByRole("button", { name: "150 failing" }).click();
  await expect.poll(() => mirrorList(page).getByRole("status").innerText()).toBe("50 of 300");
});

test("a pasted URL finds its mirror in the list and in the search", async () => {
  const url = "http://podinfo-east.test.svc.cluster.local:9898/healthz";
  const { page } = await visit(["--demo"]);
  await mirrorList(page).getByRole("searchbox").fill(url);
  await expect.poll(() => mirrorList(page).getByRole("link").allInnerTexts()).toEqual(["test/podinfo-east"]);
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").fill(url);
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.pathname + url.search === "/mirrors/west/test/podinfo-east?port=9898");
});

test("a preview shows Endpoints that change alike as one diff", async () => {
  const clusters = linkedFleet({ names: ["hub", "a"], calls: (from) => from === 0, exportsEach: 6 });
  const { source, target } = settled(editLink({ source: clusters[0], target: clusters[1] }, { gatewayPort: "4100" }));
  const { page } = await visit(dumpFlags(folder, source, target));
  await page.getByRole("link", { name: /^Path and fix/ }).click();
  await page.getByRole("button", { name: "Preview" }).first().click();
  const diffs = page.getByRole("list", { name: "What controllers then do" }).getByRole("listitem");
  await expect.poll(() => diffs.count()).toBe(1);
  expect(/The same for (.*)\./.exec(await diffs.innerText())[1].split(/, | and /)).toHaveLength(5);
  await expect.poll(() => markedEdges(page, "error")).toHaveLength(1);
  await inspectScreen(page, "preview-alike");
});
