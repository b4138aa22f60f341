import { expect, test } from "vitest";
import { editLink, probedSnapshot, readWhole, replaceInArgs, SAMPLE_TIME } from "../scenarios/edits";
import { deployment } from "../scenarios/manifest";
import { inletsPair, inletsReport, loadBalancerPair, nodePortPair, TUNNEL_TOKEN } from "../scenarios/pairs";
import { server } from "../scenarios/policies";
import { cause, headline, inspectScreen, markedEdges, resize, SIZES, useBrowser } from "../support/browser";
import { dumpFlags, snapshotFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const folder = scratchFolder();
const visit = useBrowser();
const EAST = "/mirrors/west/test/podinfo-east";
const HOME = "/mirrors/hcloud/test/podinfo-home";
const MARKUP = "<img src=x onerror=alert(1)>";

const open = ({ source, target }, path) => visit(dumpFlags(folder, source, target), {}, path);
const selection = (page) => page.getByRole("region", { name: "Selection" });
const ports = (page) => page.locator("[data-ports]").allInnerTexts();
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("data-part"));

test("each edge shows its ports, and another port can be picked", async () => {
  const pair = nodePortPair();
  pair.target.find("Service", "podinfo").spec.ports[1].targetPort = 9090;
  const { page } = await open(pair, EAST);
  await expect
    .poll(() => ports(page))
    .toEqual(["9898", "9898 → 31500", "31500", "31500 → 4143", "4143 → 9898", "9898"]);

  await page.getByRole("combobox", { name: "Port" }).selectOption("9999");
  await page.reload();
  await expect
    .poll(() => ports(page))
    .toEqual(["9999", "9999 → 31500", "31500", "31500 → 4143", "4143 → 9999", "9999 → 9090"]);
});

test("a ten-hop path has an icon of its own on each hop, and no name is cut off", async () => {
  const { page } = await open(inletsReport(), HOME);
  const hops = page.locator('.react-flow__node-hop[data-id^="traffic:"]');
  await expect.poll(() => hops.count()).toBeGreaterThanOrEqual(9);
  const drawn = await hops.evaluateAll((nodes) =>
    nodes.map((node) => ({
      icon: node.querySelector("svg").innerHTML,
      fits: [...node.querySelectorAll("span")].every((span) => span.offsetWidth <= node.offsetWidth),
      right: node.getBoundingClientRect().right,
    })),
  );
  expect(new Set(drawn.map(({ icon }) => icon)).size).toBe(drawn.length);
  expect(drawn.filter(({ fits, right }) => !fits || right > 1440)).toEqual([]);
});

test("the keyboard walks the path and selects an edge, whose field is marked in masked YAML", async () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", /:4143,/, ":4191,");
  const { page } = await open(pair, HOME);
  await page.getByRole("button", { name: "Save image" }).focus();
  await page.keyboard.press("Tab");
  expect(await focused(page)).toBe("traffic:client");
  await page.keyboard.press("ArrowDown");
  expect(await focused(page)).toBe("probe:client");
  await page.keyboard.press("ArrowUp");
  const broken = "traffic:tunnel-client>gateway";
  expect(await markedEdges(page, "error")).toEqual([broken]);
  for (let step = 0; step < 20 && (await focused(page)) !== broken; step++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect.poll(() => new URL(page.url()).searchParams.get("select")).toBe(broken);

  await page.reload();
  await expect
    .poll(async () => (await selection(page).locator("mark").allInnerTexts()).join(""))
    .toMatch(/^\s*- --upstream=.*6143=\S*:4191,.*\s*$/);
  expect(await selection(page).innerText()).toContain("Events were not read.");
  expect(await page.content()).not.toContain(TUNNEL_TOKEN);
  await inspectScreen(page, "selected-edge");

  await selection(page)
    .getByRole("button", { name: /^Service linkerd-multicluster/ })
    .press("Enter");
  await page.reload();
  await expect.poll(() => selection(page).getByLabel("YAML").innerText()).toContain("kind: Service");
  await selection(page).getByLabel("YAML").press("Escape");
  await expect.poll(() => selection(page).count()).toBe(0);
  expect(await focused(page)).toBe(broken);
});

test("a hop shows its probes, its Events and its annotations, all as text", async () => {
  const pair = loadBalancerPair();
  pair.target.find("Service", "linkerd-gateway").metadata.annotations = { "mirror.linkerd.io/probe-path": MARKUP };
  pair.target.add({
    apiVersion: "v1",
    kind: "Event",
    metadata: { name: "one", namespace: "linkerd-multicluster" },
    involvedObject: { kind: "Service", namespace: "linkerd-multicluster", name: "linkerd-gateway" },
    type: "Warning",
    reason: "AllocationFailed",
    message: MARKUP,
    count: 4,
    lastTimestamp: SAMPLE_TIME,
  });
  const { page } = await visit(snapshotFlags(folder, probedSnapshot(pair, { 4143: "timed-out" })), {}, EAST);
  await page.locator('[data-part="traffic:loadbalancer"]').click();
  await expect
    .poll(() => page.getByRole("list", { name: "Events" }).innerText())
    .toContain(`AllocationFailed ${MARKUP}`);
  expect(await page.getByRole("list", { name: "Probe results" }).innerText()).toContain("203.0.113.10:4143 timed out");
  expect(await selection(page).getByLabel("YAML").innerText()).toContain(MARKUP);
  await page.getByText("Every hop, as a table").click();
  expect(await page.getByRole("main").locator("img").count()).toBe(0);
  await inspectScreen(page, "selected-hop");
});

test("markup in an argument shows as text", async () => {
  const pair = inletsPair();
  replaceInArgs(pair.target, "linkerd-tunnel-client", /kubernetes\.default/, "<b>bold</b>");
  const { page } = await open(pair, `${HOME}?select=traffic:tunnel-client`);
  await expect.poll(() => selection(page).getByLabel("YAML").innerText()).toContain("6443=<b>bold</b>");
  await page.getByText("Every hop, as a table").click();
  expect(await page.getByRole("main").locator("b").count()).toBe(0);
});

test("each address has a branch, and only the broken one is marked", async () => {
  const pair = editLink(nodePortPair(), { gatewayAddress: "192.168.111.10,192.168.111.6,192.168.111.99" });
  const snapshot = probedSnapshot(pair, { "192.168.111.6:31500": "refused" });
  const { page } = await visit(snapshotFlags(folder, snapshot), {}, EAST);
  await expect.poll(() => headline(page)).toContain("degraded");
  const marked = await page
    .locator('[data-edge^="traffic:"][data-severity]')
    .evaluateAll((edges) => edges.map((edge) => edge.dataset.edge));
  expect(marked).toEqual(["traffic:endpoints>nodeport@192.168.111.6"]);
  await inspectScreen(page, "addresses");

  await page.locator('[data-part="traffic:nodeport@192.168.111.10"]').click();
  const results = await page.getByRole("list", { name: "Probe results" }).innerText();
  expect(results).toContain("192.168.111.10:31500 passed");
  expect(results).not.toContain("192.168.111.6");
});

test("a caller can be picked, and one that has no pod is said to have none", async () => {
  const pair = nodePortPair();
  const batch = deployment("test", "batch", { name: "app", image: "batch" });
  batch.spec.template.metadata.annotations = { "linkerd.io/inject": "disabled" };
  pair.source.add(batch).settle();
  const { page, dashboard } = await open(pair, EAST);
  await expect.poll(() => headline(page)).toContain("untested");
  await page.getByRole("combobox", { name: "Caller" }).selectOption("test/batch");
  await page.reload();
  await page.locator("[data-code=caller-no-proxy]").waitFor();
  expect(await headline(page)).toContain("failing");
  await inspectScreen(page, "caller");

  await page.goto(`${dashboard.url}${EAST}?caller=test/gone`);
  await page.getByText("No running pod of test/gone was found in west").waitFor();
  expect(await headline(page)).toContain("untested");

  await page.locator("option", { hasText: "test/batch" }).waitFor({ state: "attached" });
  await dashboard.stop();
  await page.getByRole("combobox", { name: "Caller" }).selectOption("test/batch");
  await expect.poll(() => headline(page)).toBe("No data yet");
});

test("on a phone the path is a list from top to bottom, with the selection under its hop", async () => {
  const { page } = await open(inletsReport(), HOME);
  await resize(page, SIZES.phone);
  await page
    .getByRole("button", { name: /^Tunnel client linkerd/ })
    .first()
    .click();
  await selection(page).waitFor();
  expect(await markedEdges(page, "error")).toEqual(["traffic:tunnel-client>gateway"]);
  const tops = await page
    .locator('[data-part^="traffic:"], [aria-label=Selection]')
    .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().top));
  expect(tops.length).toBeGreaterThan(15);
  expect(tops).toEqual([...new Set(tops)].sort((a, b) => a - b));
});

test("the theme follows the system, and can be switched for good", async () => {
  const { page } = await open(nodePortPair(), EAST);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.getByRole("button", { name: "Switch between light and dark" }).press("Enter");
  await expect.poll(background).not.toBe(light);
  await page.reload();
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
});

test("a cause leads to its own fix, and in a narrow window the failing edge is in view", async () => {
  const { page, dashboard } = await visit(["--demo"]);
  await resize(page, { width: 1024, height: 900 });
  await page.getByRole("link", { name: /^Path and fix: .*probe Service/i }).click();
  await expect
    .poll(() => page.locator("[data-code]:has([data-fix])").getAttribute("data-code"))
    .toBe("probe-service-replaced");
  const { x, width } = await page.locator("[data-edge][data-severity=error]").boundingBox();
  expect(x + width).toBeLessThan(1000);

  await page.goto(`${dashboard.url}/wall?file=gone.json`);
  await page.getByRole("link", { name: "Open gone.json again" }).click();
  await expect.poll(() => headline(page)).toBe("This page shows gone.json");
});

test("a Server that denies one port fails that port, and no other", async () => {
  const pair = loadBalancerPair();
  pair.target.add(server("test", "podinfo", 9898));
  const { page } = await visit(snapshotFlags(folder, readWhole(pair)), {}, EAST);
  const pick = (label) => page.getByRole("combobox", { name: "Port" }).selectOption({ label });
  const status = () => page.locator("h1").getAttribute("data-status");
  await pick("9898");
  await expect.poll(status).toBe("failing");
  expect(await cause(page)).toContain("port 9898");
  await pick("9999");
  await expect.poll(status).toBe("untested");
  expect(await page.locator("article, [data-edge][data-severity]").count()).toBe(0);
  await pick("All");
  await expect.poll(status).toBe("degraded");
});
