import { expect, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { headline, hydrated, inspectScreen, markedEdges, useBrowser } from "../support/browser";
import { ServerPair } from "../support/server-pair";
import { runStandInControllers } from "../support/stand-in-controllers";

const servers = new ServerPair();
const visit = useBrowser();
const PATH = "/mirrors/west/test/podinfo-east";

const statusOn = (page) => page.locator("h1").getAttribute("data-status");
const runsOn = (page) => page.locator("[data-run]").evaluateAll((runs) => runs.map((run) => run.dataset.run));
const pickedOn = (page) => new URL(page.url()).searchParams.get("at");

test("a broken Link shows on the strip, with the path as it was and the field that changed", async () => {
  const pair = nodePortPair();
  await servers.load(pair);
  const { page, dashboard, problems } = await visit([], servers.env, PATH);
  const timeline = page.getByRole("region", { name: "Timeline" });
  await expect.poll(() => timeline.innerText()).toMatch(/Goes back ([4-9]|\d\d) s/);

  await servers.source.api.patch(pair.source.find("Link", "east"), { spec: { gatewayPort: "4143" } });
  await runStandInControllers(servers.source.api);
  await expect.poll(() => runsOn(page)).toEqual(["untested", "failing"]);
  const change = page
    .getByRole("region", { name: "What changed" })
    .getByRole("list", { name: "Changed fields", exact: true })
    .getByRole("listitem")
    .filter({ hasText: "spec.gatewayPort" });
  expect(await change.textContent()).toMatch(/^Link .*east in west.*31500 became 4143$/);
  await expect.poll(() => statusOn(page)).toBe("failing");
  expect(await timeline.locator("[data-axis] text").allTextContents()).toContainEqual(
    expect.stringMatching(/^\d\d:\d\d/),
  );
  await page.getByText("Probes are off.").waitFor();
  expect(await page.getByRole("button", { name: "Probe now" }).count()).toBe(0);
  await inspectScreen(page, "timeline-broken");

  const strip = timeline.getByRole("slider");
  await strip.focus();
  await page.keyboard.press("PageDown");
  await expect.poll(() => strip.getAttribute("aria-valuetext")).toMatch(/\d: failing$/);
  await page.keyboard.press("PageDown");
  await expect.poll(() => statusOn(page)).toBe("untested");
  expect(await markedEdges(page, "error")).toEqual([]);
  expect(await strip.evaluate((element) => element === document.activeElement)).toBe(true);

  await page.reload();
  await expect.poll(() => strip.getAttribute("aria-valuetext")).toMatch(/\d: untested$/);
  await expect.poll(() => change.count()).toBe(1);
  expect(await statusOn(page)).toBe("untested");
  expect(await page.getByRole("button", { name: "Probe now" }).count()).toBe(0);
  await page.getByRole("alert").getByText("This is the past").waitFor();
  await inspectScreen(page, "timeline-past");
  const saved = await fetch(
    dashboard.url + (await page.getByRole("link", { name: "Save snapshot" }).getAttribute("href")),
  );
  expect(await saved.text()).toContain('"gatewayPort":"31500"');

  const past = page.url();
  await page.getByRole("link", { name: "Link east" }).click();
  await page.waitForURL("**/links/**");
  await expect.poll(() => statusOn(page)).toBe("untested");
  await page.getByRole("link", { name: "mirrorpath" }).click();
  await expect.poll(() => headline(page)).toBe("No fault found");
  await page.getByRole("alert").getByText("This is the past").waitFor();
  await page.goto(past);
  await hydrated(page);

  const overviewAt = (at) => fetch(`${dashboard.url}/api/ui/overview?at=${at}`);
  expect(await (await overviewAt(pickedOn(page))).json()).toMatchObject({ isPast: true });
  expect(await (await overviewAt("")).json()).toMatchObject({ isPast: false });
  const gone = await overviewAt("2001-01-01T00:00:00Z");
  expect([gone.status, await gone.text()]).toEqual([410, expect.stringContaining("no longer in the history")]);
  expect((await overviewAt("yesterday")).status).toBe(400);

  await timeline.getByRole("button", { name: "Later change of status" }).press("Enter");
  await expect.poll(() => statusOn(page)).toBe("failing");
  await page.getByText("This is for a past moment").first().waitFor();
  expect(await page.getByRole("button", { name: "Copy fix" }).count()).toBe(0);
  await strip.click({ position: { x: 3, y: 10 } });
  await expect.poll(() => statusOn(page)).toBe("untested");
  await timeline.getByRole("button", { name: "Back to now" }).press("Enter");
  await expect.poll(() => statusOn(page)).toBe("failing");
  expect(pickedOn(page)).toBeNull();

  await page.goto(`${dashboard.url}${PATH}?at=2001-01-01T00:00:00Z`);
  await page.getByText("no longer in the history").waitFor();
  await hydrated(page);
  await page.getByRole("link", { name: "Save snapshot" }).click();
  await page.getByRole("alert").getByText("No snapshot was saved. That moment is no longer").waitFor();
  expect(problems.splice(0)).toEqual([expect.stringContaining("410")]);
  await page.getByRole("button", { name: "Back to now" }).press("Enter");
  await expect.poll(() => statusOn(page)).toBe("failing");
});

test("the demo has no timeline and nothing to probe", async () => {
  const { page, dashboard } = await visit(["--demo"]);
  const [{ cluster, namespace, name }] = (await dashboard.report()).mirrors;
  await page.goto(`${dashboard.url}/mirrors/${cluster}/${namespace}/${name}`);
  await page.getByRole("region", { name: "Probes" }).waitFor();
  expect(await page.getByRole("region", { name: "Timeline" }).count()).toBe(0);
  expect(await page.getByRole("region", { name: "Availability" }).count()).toBe(0);
  expect(await page.getByRole("button", { name: "Probe now" }).count()).toBe(0);
  await page.getByRole("link", { name: "Incidents" }).click();
  await page.getByText("Files and the demo have no incidents").waitFor();
  expect((await fetch(`${dashboard.url}/api/ui/overview?at=2001-01-01T00:00:00Z`)).status).toBe(410);
});
