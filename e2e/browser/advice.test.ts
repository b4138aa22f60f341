// Each screen that has nothing to show is followed to the end of its advice, against real API servers.
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { nodePortPair, nodePortReport } from "../scenarios/pairs";
import { TOKENS } from "../support/api-server";
import { cause, headline, inspectScreen, useBrowser } from "../support/browser";
import { MIRRORPATH } from "../support/far-side";
import { writeKubeconfig } from "../support/kubeconfig";
import { mirrorpath, runProgram } from "../support/programs";
import { installLinkCrd, ServerPair } from "../support/server-pair";
import { freePort } from "../support/sockets";

const servers = new ServerPair();
const visit = useBrowser();
const FAILING = "1 of 1 mirror failing";

const commandOn = (page: Page) => page.getByRole("main").locator("pre:visible").innerText();
const kubeconfig = (name: string, contexts) => writeKubeconfig(join(servers.folder, name), contexts);
const run = (command: string, env) =>
  runProgram("sh", ["-c", `${MIRRORPATH}\ncd '${servers.folder}'\n${command}`], env);

/** Probes stay off: the samples hold addresses that are not ours. */
async function expectFaultFoundBy(command: string, env): Promise<void> {
  const { status, stdout } = await run(`${command} --probes off`, env);
  expect([status, stdout.split("\n")[0]]).toEqual([1, `✖ ${FAILING}`]);
  expect(stdout).not.toContain("is not read");
}

test("a context without Links leads to the one that has them, and on to its target", async () => {
  await servers.load(nodePortReport());
  const nowhere = { cluster: { server: `https://127.0.0.1:${await freePort()}` }, user: {} };
  const env = kubeconfig("east-first", {
    east: servers.admin(servers.target),
    gone: nowhere,
    west: servers.admin(servers.source),
  });
  const { page } = await visit([], env);
  await expect.poll(() => headline(page)).toBe("No Link CRD in east");
  await inspectScreen(page, "no-link-crd");
  await expectFaultFoundBy(await commandOn(page), env);

  const again = await visit([await page.getByRole("main").locator("code", { hasText: /^--/ }).innerText()], env);
  await expect.poll(() => headline(again.page)).toBe(FAILING);
  await expect.poll(() => again.page.locator('[data-cluster="east"]').getAttribute("data-trouble")).toBeNull();
  expect(again.dashboard.output()).toContain("Could not look for Links in gone.");
});

test("with no Links anywhere, no Linkerd and no Links are screens of their own, and the search says so", async () => {
  const pair = nodePortPair();
  pair.source.remove("Link").remove("Service", "podinfo-east");
  pair.target.remove("ConfigMap");
  await servers.load(pair);
  const { page } = await visit(["--context", "west", "--context", "east"], servers.env);
  await page.getByRole("region", { name: "Linkerd is not installed in east" }).waitFor();
  await expect.poll(() => headline(page)).toBe("No Links in west");
  await inspectScreen(page, "no-links");
  const command = await page.getByRole("region", { name: "No Links in west" }).locator("pre").innerText();
  expect(await run(command, servers.env)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("There are no Links in west and east. To create one, see linkerd multicluster"),
  });
});

test("with only the calling cluster read, a notice at the top has the command that reads the target", async () => {
  await servers.load(nodePortReport());
  const env = kubeconfig("renamed", { west: servers.admin(servers.source), "prod 2": servers.admin(servers.target) });
  const { page } = await visit(["--context", "west"], env);
  const notice = page.locator("[data-advice]", { hasText: "The target east is not read" });
  expect((await notice.boundingBox()).y).toBeLessThan(200);
  await notice.locator("summary").click();
  await inspectScreen(page, "target-not-read");
  await notice.getByLabel("What is your kubectl context for east called?").fill("prod 2");
  await page.keyboard.press("Enter");
  await expect.poll(() => commandOn(page)).toContain("--target east='prod 2'");
  await expectFaultFoundBy(await commandOn(page), env);
});

test("a refused user hands one file to an admin, and is told when the role is taken away again", async () => {
  await servers.load(nodePortReport());
  const env = kubeconfig("viewer", {
    west: { cluster: servers.source.entry, user: { token: TOKENS.viewer } },
    east: servers.admin(servers.target),
  });
  const { page, dashboard } = await visit([], env, "/mirrors/west/test/podinfo-east");
  await expect.poll(() => headline(page)).toBe("Cannot read west");
  await inspectScreen(page, "mirror-unreadable");
  await page.goto(`${dashboard.url}/wall`);
  await expect.poll(() => headline(page)).toBe("Not allowed to read west");
  expect(await page.getByRole("main").innerText()).not.toContain("failing");

  await page.goto(dashboard.url);
  await expect.poll(() => headline(page)).toBe("Not allowed to read west");
  expect(await page.getByRole("region", { name: "Not checked" }).count()).toBe(0);
  await inspectScreen(page, "not-allowed");
  expect(await run(await commandOn(page), env)).toMatchObject({ status: 0 });
  const file = join(servers.folder, "mirrorpath-rbac.yaml");
  await servers.paste(`kubectl --context west apply -f '${file}'`);
  await expect.poll(() => headline(page)).toBe(FAILING);
  // Each kind is tried again by itself, and the fault can show before the Links do.
  await page.locator('[data-cluster="west"]:not([data-trouble])').waitFor();

  await servers.paste(`kubectl --context west delete -f '${file}'`);
  await page.getByRole("region", { name: "Not allowed to read west" }).getByText("Stale since").waitFor();
  expect(await page.locator('[data-cluster="west"]').getAttribute("data-trouble")).toBe("forbidden");
  await inspectScreen(page, "role-revoked");
});

test.each([
  ["Cannot sign in to west", async () => ({ cluster: servers.source.entry, user: { token: "expired" } })],
  ["Cannot connect to west", async () => ({ cluster: { server: `https://127.0.0.1:${await freePort()}` }, user: {} })],
])("%s has a command that fails until the kubeconfig is right, and then the page fills in", async (title, entry) => {
  await servers.load(nodePortReport());
  const east = servers.admin(servers.target);
  const env = kubeconfig("variant", { west: await entry(), east });
  const { page } = await visit([], env);
  await expect.poll(() => headline(page)).toBe(title);
  expect(await page.locator("h1").getAttribute("data-status")).toBe("unknown");
  await inspectScreen(page, title.toLowerCase().replaceAll(" ", "-"));
  const command = await commandOn(page);
  expect((await run(`${command} </dev/null`, env)).status).not.toBe(0);

  kubeconfig("variant", { west: servers.admin(servers.source), east });
  expect((await run(command, env)).status).toBe(0);
  await expect.poll(() => headline(page)).toBe(FAILING);
});

test("a dump without Links leads to a dump of the calling cluster, and that to one of its target", async () => {
  await servers.load(nodePortReport());
  await run("kubectl --context west get services -A -o yaml > west.yaml", servers.env);
  const west = ["--from", `west=${join(servers.folder, "west.yaml")}`];
  const first = await visit(west);
  await expect.poll(() => headline(first.page)).toBe("No Links in the dump of west");
  await inspectScreen(first.page, "dump-without-links");
  // The multicluster extension installs it in a target too, and kubectl dumps nothing without it.
  await installLinkCrd(servers.target.api);
  expect(await run(`${await commandOn(first.page)} > west.yaml`, servers.env)).toMatchObject({ status: 0 });

  const { page } = await visit(west);
  await expect.poll(() => headline(page)).toBe(FAILING);
  await page.locator("[data-advice] summary").click();
  expect(await run(await commandOn(page), servers.env)).toMatchObject({ status: 0 });
  const flag = await page.locator("[data-advice] code", { hasText: /^--from/ }).innerText();
  await expectFaultFoundBy(`mirrorpath diagnose --from west=west.yaml ${flag}`, {});
});

test("the mirrors of a deleted Link lead, and their fix removes them", async () => {
  await servers.load(nodePortPair());
  const { page } = await visit([], servers.env);
  await expect.poll(() => headline(page)).toBe("No fault found");
  await servers.paste("kubectl --context west -n linkerd-multicluster delete link east");
  await expect.poll(() => cause(page)).toMatch(/test\/podinfo-east.* left over/);
  expect(await page.getByRole("main").innerText()).not.toMatch(/--context|--find-links/);
  await inspectScreen(page, "link-deleted");
  await page.getByRole("link", { name: /^Path and fix/ }).click();
  await servers.paste(await page.locator("[data-code=mirror-orphaned] pre:visible").innerText());
  await expect.poll(() => headline(page)).toBe("No mirror test/podinfo-east in west");
});

test("a colleague's commands name neither the operator's kubeconfig nor the operator's context", async () => {
  await servers.load(nodePortReport());
  const own = ["--kubeconfig", servers.env.KUBECONFIG];
  const { page } = await visit(own, {}, "/mirrors/west/test/podinfo-east");
  const fix = page.locator("[data-code=networks-omit-services] pre").first();
  expect(await fix.innerText()).toContain(servers.env.KUBECONFIG);
  await page.getByRole("button", { name: "Copy as Markdown" }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toMatch(
    /^## `test\/podinfo-east` in `west`: failing\n[^]*- Traffic \(failing\)[^]*kubectl --context west/,
  );
  const printed = await mirrorpath(["diagnose", "-o", "markdown", "--probes", "off", ...own]);
  expect(copied + printed.stdout).not.toContain("--kubeconfig");

  const token = "a-token-of-the-shared-dashboard-0123456789";
  const shared = await visit(
    [...own, "--auth", "token"],
    { MIRRORPATH_TOKEN: token },
    "/mirrors/west/test/podinfo-east",
  );
  await shared.page.getByLabel("Token").fill(token);
  await shared.page.keyboard.press("Enter");
  await shared.page.getByLabel("What is your kubectl context for west called?").first().waitFor();
  expect(await shared.page.content()).not.toContain(servers.env.KUBECONFIG);
  shared.forgiveRefusals();
});
