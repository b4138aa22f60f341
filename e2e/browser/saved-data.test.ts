import { expect, test } from "vitest";
import { editLink } from "../scenarios/edits";
import { inletsProPair, nodePortPair, nodePortReport } from "../scenarios/pairs";
import { copyFix, headline, inspectScreen, markedEdges, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const MIRROR = "/mirrors/west/test/podinfo-east";

test("with no kubeconfig it opens a labelled demo of both reports, which a keyboard can walk", async () => {
  const { page } = await visit([]);
  await expect.poll(() => headline(page)).toBe("3 of 4 mirrors failing");
  expect(await page.getByRole("banner").innerText()).toContain("Demo.");

  await page.getByRole("searchbox").fill("hcloud failing");
  await expect.poll(() => page.url()).toContain("?q=hcloud+failing");
  const mirrors = page.getByRole("region", { name: "Mirrors" });
  await expect.poll(() => mirrors.getByRole("status").innerText()).toBe("1 of 4");
  await mirrors.getByRole("rowgroup").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect.poll(() => markedEdges(page, "error")).toEqual(["traffic:tunnel-client>gateway"]);
  expect(await page.getByRole("banner").innerText()).toContain("Demo.");
  await page.getByText("Every hop, as a table").press("Enter");
  expect(await page.getByRole("row", { name: /error 1/ }).innerText()).toContain("Gateway");
  await inspectScreen(page, "demo");
});

test("for a dump, the page asks for the context once and fills it in", async () => {
  const { source, target } = nodePortReport();
  const { page } = await visit(dumpFlags(folder, source, target), {}, MIRROR);
  await page.getByLabel("What is your kubectl context for west called?").first().fill("my prod");
  await page.keyboard.press("Enter");
  await page.reload();
  const fix = await copyFix(page, "networks-omit-services");
  expect(fix.match(/--context 'my prod'/g)).toHaveLength(fix.match(/kubectl/g).length);
  expect(await page.getByRole("banner").innerText()).toContain("From files, not live");
});

test("markup from a cluster shows as text", async () => {
  const markup = "<img src=x onerror=alert(1)>";
  const { source, target } = editLink(nodePortPair(), { gatewayAddress: markup });
  const { page } = await visit(dumpFlags(folder, source, target), {}, MIRROR);
  await expect.poll(() => page.getByRole("main").innerText()).toContain(markup);
  await page.getByText("Every hop, as a table").click();
  expect(await page.getByRole("main").locator("img").count()).toBe(0);
});

test("an unread target is unknown, and says how to read it", async () => {
  const { page } = await visit(dumpFlags(folder, inletsProPair().source), {}, "/mirrors/hcloud/test/podinfo-home");
  await expect.poll(() => headline(page)).toContain("unknown");
  expect(await page.locator("[data-advice]").textContent()).toContain("add --from home=home.yaml");
  await inspectScreen(page, "target-not-dumped");
});

test("a federated Service has a branch for each member, and marks the one that is down", async () => {
  const from = ["--from", "e2e/recordings/federated-member-down/snapshot.json"];
  const { page } = await visit(from, {}, "/mirrors/north/test/shared-federated");
  await expect.poll(() => markedEdges(page, "warning")).toEqual(["traffic:service>pods@north"]);
  expect(await page.getByRole("main").innerText()).toContain("members in south and north");
  expect(await page.locator('[data-id^="traffic:pods@"]').count()).toBe(2);
});

test("a mirror that does not exist says so, and a lost server is unmistakable", async () => {
  const { page, dashboard } = await visit(["--demo"], {}, "/mirrors/west/test/gone");
  await expect.poll(() => headline(page)).toBe("No mirror test/gone in west");
  await page.goto(dashboard.url + MIRROR);
  await expect.poll(() => headline(page)).toContain("failing");
  await dashboard.stop();
  await page.getByRole("alert").getByText("Cannot reach the mirrorpath server. This page is stale.").waitFor();
  await inspectScreen(page, "disconnected");
});

test("a snapshot shows each hop's probe, where it ran, and what Linkerd believed", async () => {
  const { page } = await visit(["--from", "e2e/snapshots/version-1.json"]);
  await expect
    .poll(() => page.getByRole("region", { name: "Mirrors" }).innerText())
    .toContain("4.2 requests/s, 100% failing");
  await page.getByRole("link", { name: "test/podinfo-home", exact: true }).click();
  const probeOn = (hop) => page.locator(`[data-id="traffic:${hop}"] [data-probe]`).innerText();
  expect([await probeOn("tunnel-server"), await probeOn("gateway")]).toEqual(["reset", "12 ms"]);
  expect(await page.getByRole("list", { name: "Notes" }).innerText()).toContain(
    "alive, but the traffic lane is failing",
  );
  expect(
    await page
      .getByRole("region", { name: "Probes" })
      .getByRole("row", { name: /^Tunnel server Traffic/ })
      .innerText(),
  ).toMatch(/a pod\s+0 s/);
  await inspectScreen(page, "measured");
});

test("an export with no mirror is listed with its reason", async () => {
  const { page } = await visit(["--from", "e2e/recordings/export-label-wrong/snapshot.json"]);
  await expect
    .poll(() => page.getByRole("region", { name: "Exports with no mirror" }).innerText())
    .toMatch(/test\/later\s+east\s+west\s+.*exported=yes/);
  await inspectScreen(page, "unmirrored");
});

test("a federated Service has a row for each member", async () => {
  const from = ["--from", "e2e/recordings/federated-member-down/snapshot.json"];
  const { page } = await visit(from, undefined, "/mirrors/north/test/shared-federated");
  await expect
    .poll(() => page.getByRole("region", { name: "Members" }).innerText())
    .toMatch(/working\s+south[^]*failing\s+north/);
  await inspectScreen(page, "members");
});
