import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { editLink } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";
import { inspectScreen, openFinding, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const MIRROR = "/mirrors/west/test/podinfo-east";

const recording = (name: string): string[] => ["--from", `e2e/recordings/${name}/snapshot.json`];
const predictionOn = (page: Page): Locator => page.getByRole("region", { name: "Prediction", exact: true });

function previewButton(page: Page, code: string): Locator {
  return page.locator(`[data-code=${code}]`).getByRole("button", { name: "Preview" }).first();
}

test("a keyboard opens a preview, which has a URL, and closes it again", async () => {
  const { page } = await visit(recording("nodeports-reassigned"), {}, MIRROR);
  const [button, prediction] = [previewButton(page, "link-port-wrong"), predictionOn(page)];
  await button.press("Enter");
  await prediction.getByText("This would fix the fault. 1 mirror would stop failing.").waitFor();
  expect(page.url()).toMatch(/\?preview=link-port-wrong.*&fix=0$/);
  const added = (title: string): Promise<string[]> =>
    prediction.getByRole("list", { name: title }).locator("[data-mark=added]").allInnerTexts();
  expect((await added("What the fix changes")).join()).toContain("gatewayPort");
  expect((await added("What controllers then do")).join()).toContain("port");
  expect(await prediction.getByRole("heading", { name: "The path afterwards" }).innerText()).toContain("untested");
  await inspectScreen(page, "preview");

  await page.keyboard.press("Escape");
  await prediction.waitFor({ state: "detached" });
  expect(page.url()).not.toContain("preview");
  expect(await button.evaluate((element) => element === document.activeElement)).toBe(true);
});

test("of stacked faults it shows those that would be left, after a reload too", async () => {
  const { page } = await visit(recording("inlets-report"), {}, "/mirrors/hcloud/test/podinfo-home");
  await openFinding(page, "tunnel-port-as-http");
  await previewButton(page, "tunnel-port-as-http").click();
  await page.reload();
  const prediction = predictionOn(page);
  await prediction.getByText("podinfo-home would still fail").waitFor();
  expect(await prediction.getByRole("group", { name: "Would still be broken" }).innerText()).toMatch(/1\. .*\(error\)/);
  await inspectScreen(page, "preview-stacked");
});

test("new credentials are not guessed at, and draw no path", async () => {
  const { page } = await visit(recording("credentials-revoked"), {}, MIRROR);
  await previewButton(page, "credentials-rejected").click();
  const prediction = predictionOn(page);
  await prediction.getByRole("list", { name: "Not predicted" }).waitFor();
  expect(await prediction.getByRole("heading", { name: "The path afterwards" }).count()).toBe(0);
  await inspectScreen(page, "preview-unknown");
});

test("a finding on no mirror is previewed on its Link's page", async () => {
  const { page } = await visit(recording("export-label-wrong"));
  await page.getByRole("link", { name: /^Path and fix/ }).click();
  await previewButton(page, "export-not-selected").click();
  const followed = predictionOn(page).getByRole("list", { name: "What controllers then do" });
  expect(await followed.innerText()).toContain("Service test/later-east in west is created");
});

test("commands that only look have no preview, and a link to a lost fix says so", async () => {
  const { page, dashboard } = await visit(recording("data-port-blocked"), {}, MIRROR);
  await page.getByRole("button", { name: "Copy commands" }).waitFor();
  expect(await page.getByRole("button", { name: "Preview" }).count()).toBe(0);
  const [{ id }] = (await dashboard.report()).findings;
  await page.goto(`${dashboard.url}${MIRROR}?preview=${encodeURIComponent(id)}&fix=7`);
  await predictionOn(page).getByText("no longer there").waitFor();
});

test("markup stays text in a diff and in Markdown, which has the viewer's context", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const { source, target } = editLink(nodePortPair(), { gatewayAddress: markup });
  const { page } = await visit(dumpFlags(folder, source, target), {}, MIRROR);
  await previewButton(page, "link-address-unresolved").click();
  expect(await predictionOn(page).locator("[data-mark=removed]").first().innerText()).toContain(markup);
  expect(await page.getByRole("main").locator("img").count()).toBe(0);

  await page.getByLabel("What is your kubectl context for west called?").first().fill("my prod");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Copy as Markdown" }).first().press("Enter");
  const markdown = await page.evaluate(() => navigator.clipboard.readText());
  expect(markdown).toContain(`\`"${markup}"\``);
  expect(markdown).toContain("kubectl --context 'my prod'");
  expect(markdown).toContain("`test/podinfo-east` in `west`");
  expect(markdown).toContain("As of");
});
