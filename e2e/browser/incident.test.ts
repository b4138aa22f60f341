import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { inletsReport, nodePortPair, nodePortReport } from "../scenarios/pairs";
import { copyFix, headline, inspectScreen, markedEdges, useBrowser } from "../support/browser";
import { writeKubeconfig } from "../support/kubeconfig";
import { ServerPair } from "../support/server-pair";
import { listen } from "../support/sockets";
import { runStandInControllers } from "../support/stand-in-controllers";

const servers = new ServerPair();
const visit = useBrowser();

async function expectOnScreen(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  expect([x >= 0, y >= 0, x + width <= 1440, y + height <= 900]).toEqual([true, true, true, true]);
}

test.each([
  [
    "inlets",
    inletsReport,
    "test/podinfo-home",
    "traffic:tunnel-client>gateway",
    "tunnel-client-intercepted",
    "untested",
  ],
  ["nodeport", nodePortReport, "test/podinfo-east", "traffic:client>mirror", "networks-omit-services", "untested"],
])(
  "%s: from the overview to the failing edge, and on to the pasted fix",
  async (name, build, mirror, edge, code, afterwards) => {
    await servers.load(build());
    const { page, dashboard } = await visit([], servers.env);
    await expect.poll(() => headline(page)).toBe("1 of 1 mirror failing");
    await inspectScreen(page, `${name}-overview`);

    await page.getByRole("region", { name: "Mirrors" }).getByRole("link", { name: mirror }).click();
    await expect.poll(() => markedEdges(page, "error")).toEqual([edge]);
    await page.getByRole("region", { name: "Timeline" }).waitFor();
    const card = page.locator(`[data-code=${code}]`);
    for (const part of [
      page.locator(`[data-edge="${edge}"]`),
      page.locator('[data-id="traffic:pods"]'),
      card.getByRole("listitem").first(),
      card.locator("pre").first(),
    ]) {
      await expectOnScreen(part);
    }
    await inspectScreen(page, `${name}-failing`);

    const overview = await page.context().newPage();
    await overview.goto(dashboard.url);
    await expect.poll(() => headline(overview)).toContain("failing");
    await page.bringToFront();
    for (const open of [page, overview]) await open.evaluate(() => (window.wasNotReloaded = true));
    const placeOfGateway = await page.locator('[data-id="traffic:gateway"]').boundingBox();

    await servers.paste(await copyFix(page, code));
    await expect.poll(() => headline(page)).toContain(afterwards);
    expect(await markedEdges(page, "error")).toEqual([]);
    expect(await page.locator(`[data-edge="${edge}"]`).count()).toBe(1);
    expect(await page.locator('[data-id="traffic:gateway"]').boundingBox()).toEqual(placeOfGateway);
    await inspectScreen(page, `${name}-fixed`);
    await expect.poll(() => overview.locator("h1").getAttribute("data-status")).toBe(afterwards);
    for (const open of [page, overview]) expect(await open.evaluate(() => window.wasNotReloaded)).toBe(true);
  },
);

test("a context with slashes and colons in its name has a page", async () => {
  await servers.load(nodePortReport());
  const name = "arn:aws:eks:eu-west-1:1:cluster/west 100%";
  const env = writeKubeconfig(join(servers.folder, "eks"), {
    [name]: servers.admin(servers.source),
    east: servers.admin(servers.target),
  });
  const { page } = await visit([], env);
  await page.getByRole("link", { name: "Path and fix" }).click();
  await expect.poll(() => headline(page)).toContain("test/podinfo-east");
  await page.reload();
  expect(await copyFix(page, "networks-omit-services")).toContain(`kubectl --context '${name}' `);
});

test("a preview that was applied does not open again when the fault returns", async () => {
  const pair = nodePortPair();
  await servers.load(pair);
  const breakLink = async () => {
    await servers.source.api.patch(pair.source.find("Link", "east"), { spec: { gatewayPort: "4143" } });
    await runStandInControllers(servers.source.api);
  };
  await breakLink();
  const { page } = await visit([], servers.env);
  await page.getByRole("link", { name: /^Path and fix/ }).click();
  const card = page.locator("[data-code=link-port-wrong]");
  await card.getByRole("button", { name: "Preview" }).first().click();
  await page.getByRole("region", { name: "Prediction" }).getByText("would stop failing").waitFor();
  await servers.paste(await copyFix(page, "link-port-wrong"));
  await expect.poll(() => headline(page)).toContain("untested");
  // React follows the URL a moment later. A selection that opens and closes shows that it has caught up.
  await page.locator('[data-part="traffic:pods"]').press("Enter");
  await page.getByLabel("YAML").press("Escape");
  await page.getByLabel("YAML").waitFor({ state: "detached" });
  await page.evaluate(() => scrollTo(0, 0));

  await breakLink();
  await card.waitFor();
  expect([new URL(page.url()).search, await page.evaluate(() => scrollY)]).toEqual(["", 0]);
  expect(await page.getByRole("region", { name: "Prediction" }).allInnerTexts()).toEqual([]);
});

test("a selection and its focus survive updates, and a cluster that is lost never looks live", async () => {
  await servers.load(nodePortPair());
  const { page } = await visit([], servers.env, "/mirrors/west/test/podinfo-east");
  await expect.poll(() => headline(page)).toContain("untested");
  const pods = page.locator('[data-part="traffic:pods"]');
  await pods.press("Enter");
  const place = await pods.boundingBox();
  await expect.poll(() => page.getByLabel("YAML").innerText()).toContain("replicas: 1");

  await servers.paste("kubectl --context east -n test scale deployment podinfo --replicas=2");
  await expect.poll(() => page.getByLabel("YAML").innerText()).toContain("replicas: 2");
  expect(await pods.evaluate((button) => [button.ariaPressed, button === document.activeElement])).toEqual([
    "true",
    true,
  ]);
  expect(await pods.boundingBox()).toEqual(place);
  expect(await page.getByRole("banner").innerText()).toContain("Live ·");

  await servers.target.crash();
  try {
    await page.getByRole("region", { name: "Cannot connect to east" }).getByText("Stale since").waitFor();
    expect(await headline(page)).toContain("unknown");
    expect(await page.getByRole("banner").innerText()).not.toContain("Live ·");
    expect(await page.locator("[data-path]").innerText()).toContain("stale");
    await inspectScreen(page, "stale");
  } finally {
    await servers.target.resume();
  }
  await expect.poll(() => headline(page)).toContain("untested");
  expect(await page.getByText("Stale since").count()).toBe(0);
});

test("a cluster that is slow to answer shows its progress, and holds up no other", async () => {
  await servers.load(nodePortPair());
  const silent = await listen(createServer());
  onTestFinished(() => silent.close());
  const env = writeKubeconfig(join(servers.folder, "slow"), {
    west: servers.admin(servers.source),
    east: servers.admin(servers.target),
    far: { cluster: { server: `https://127.0.0.1:${silent.port}` }, user: {} },
  });
  const contexts = ["west", "east", "far"].flatMap((name) => ["--context", name]);
  const { page } = await visit([...contexts, "--timeout", "3600"], env);
  await expect
    .poll(() => page.getByRole("progressbar").evaluateAll((bars) => bars.map((bar) => bar.ariaLabel)))
    .toEqual(["Reading far"]);
  await page
    .getByRole("link", { name: /test\/podinfo-east/ })
    .first()
    .waitFor();
  await inspectScreen(page, "loading");
});
