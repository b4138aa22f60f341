import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { editLink } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";
import { copyFix, headline, inspectScreen, markedEdges, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const recording = (name: string) => ["--from", `e2e/recordings/${name}/snapshot.json`];
const part = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const tab = (page: Page, name: string) => page.getByRole("navigation").getByRole("button", { name }).click();

test("a Link of real Linkerd shows its failing edge, its fix and its parts, and leads on to its mirror", async () => {
  const { page } = await visit(["--demo"], {}, "/links/hcloud/linkerd-multicluster/home");
  await expect.poll(() => markedEdges(page, "error")).toEqual(["traffic:tunnel-client>gateway"]);
  await tab(page, "Settings");
  expect(await part(page, "Controller").innerText()).toMatch(/1 of 1 ready\s+Version\s+\S+\s+Restarts\s+\d+/);
  expect(await part(page, "Certificates").innerText()).toMatch(/hcloud\s+Root\s+\d+ days left[^]*home\s+Root/);
  expect(await part(page, "Gateway").innerText()).toContain("linkerd-tunnel-data");
  await inspectScreen(page, "link-settings");
  await tab(page, "Mirrors");
  const mirror = part(page, "Mirrors").getByRole("link");
  await mirror.first().waitFor();
  await inspectScreen(page, "link");
  expect(await copyFix(page, "tunnel-client-intercepted")).toContain("kubectl");

  await part(page, "Mirrors").getByRole("rowgroup").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/mirrors/hcloud/test/*");
});

test("a cause with no mirror leads to its Link, which says what it skips and why", async () => {
  const { page } = await visit(recording("export-label-wrong"));
  await page.getByRole("link", { name: /^Path and fix.*exported=yes/ }).click();
  await page.locator("[data-code=export-not-selected]").waitFor();
  expect(await part(page, "Exports with no mirror").innerText()).toMatch(/test\/later[^]*exported=yes/);
  await tab(page, "Settings");
  await page.getByText(/^Skips \d+ Services/).press("Enter");
  expect(await part(page, "What it selects").innerText()).toMatch(/exported=true[^]*test\/later/);
  await inspectScreen(page, "link-skips");
});

test("what was not read is unknown, markup is text, and an ARN has a page", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const arn = "arn:aws:eks:eu-west-1:123456789012:cluster/payments-production-blue";
  const { source } = editLink(nodePortPair({ name: arn }), { gatewayIdentity: markup });
  const path = `/links/${encodeURIComponent(arn)}/linkerd-multicluster`;
  const { page, dashboard } = await visit(dumpFlags(folder, source.remove("Secret")), {}, `${path}/east?tab=settings`);
  await expect.poll(() => headline(page)).toContain("payments-production-blue → east");
  expect(await part(page, "Credentials").innerText()).toContain("unknown: the dump has no Secrets");
  expect(await part(page, "Certificates").innerText()).toContain("unknown: the target cluster was not read");
  expect(await part(page, "Gateway").innerText()).toContain(markup);
  expect(await page.getByRole("main").locator("img").count()).toBe(0);
  await inspectScreen(page, "link-unread");

  await page.goto(`${dashboard.url}${path}/gone`);
  await expect.poll(() => headline(page)).toBe(`No Link linkerd-multicluster/gone in ${arn}`);
});
