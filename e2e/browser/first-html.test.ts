import { expect, onTestFinished, test } from "vitest";
import { STREAM_ROUTE } from "@/lib/stream/protocol";
import { editLink } from "../scenarios/edits";
import { deployment } from "../scenarios/manifest";
import { nodePortPair } from "../scenarios/pairs";
import { headline, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder, startDashboard } from "../support/programs";
import { ServerPair } from "../support/server-pair";

const folder = scratchFolder();
const servers = new ServerPair();
const visit = useBrowser();
const MIRROR = "/mirrors/west/test/podinfo-east";
const PAGES = ["/", MIRROR, "/links/west/linkerd-multicluster/east", "/wall"];

const scaleToZero = () => servers.paste("kubectl --context east -n test scale deployment podinfo --replicas=0");
const statusOn = (page) => page.locator("h1").getAttribute("data-status");
const htmlOf = async (url) => (await fetch(url)).text();
const statusIn = (html) => /<h1[^>]* data-status="(\w+)"/.exec(html)?.[1];

function brokenLink(gatewayAddress) {
  const { source, target } = editLink(nodePortPair(), { gatewayAddress });
  return dumpFlags(folder, source, target);
}

function withUnmeshedCaller() {
  const pair = nodePortPair();
  pair.source.add(deployment("test", "legacy", { name: "app", image: "app" }, { meshed: false })).settle();
  return pair;
}

async function newPage(beside, options) {
  const context = await beside.context().browser().newContext(options);
  onTestFinished(() => context.close());
  return context.newPage();
}

test("without scripts each page shows the same verdict, and its time rather than the word live", async () => {
  await servers.load(nodePortPair());
  await scaleToZero();
  const { page, dashboard } = await visit([], servers.env);
  await expect.poll(() => statusOn(page)).toBe("failing");
  const plain = await newPage(page, { javaScriptEnabled: false, viewport: page.viewportSize() });
  for (const [index, path] of PAGES.entries()) {
    await page.goto(dashboard.url + path);
    const response = await plain.goto(dashboard.url + path);
    await plain.screenshot({ path: `test-results/screens/without-scripts-${index}.png` });
    expect(await plain.locator("h1").isVisible(), path).toBe(true);
    expect(await plain.locator("h1").innerText(), path).toBe(await headline(page));
    expect(await statusOn(plain), path).toBe("failing");
    const header = await plain.getByRole("banner").innerText();
    expect(header, path).toMatch(/As of [\d-]{10} [\d:]{8} UTC/);
    expect(header, path).not.toContain("Live");
    expect(response.headers()["cache-control"], path).toContain("no-store");
  }
  await plain.goto(dashboard.url);
  await plain.getByRole("region", { name: "Mirrors" }).getByRole("link").click();
  expect(await plain.getByRole("article").innerText()).toContain("kubectl");
});

test("the first HTML is for the caller and the moment in the link, and opens cleanly in another time zone", async () => {
  await servers.load(withUnmeshedCaller());
  const { page, dashboard } = await visit([], servers.env, MIRROR);
  const url = dashboard.url + MIRROR;
  await expect.poll(() => page.getByRole("region", { name: "Timeline" }).innerText()).toMatch(/Goes back [2-9] s/);
  expect(statusIn(await htmlOf(`${url}?caller=test/legacy`))).toBe("failing");
  expect(statusIn(await htmlOf(url))).toBe("untested");

  const at = new Date().toISOString();
  await scaleToZero();
  await expect.poll(async () => statusIn(await htmlOf(url))).toBe("failing");
  // Views of the past get a bounded share of the time, so one straight after another is left to the stream.
  await expect.poll(async () => statusIn(await htmlOf(`${url}?at=${at}`))).toBe("untested");
  await expect.poll(() => htmlOf(`${url}?at=2001-01-01T00:00:00Z`)).toMatch(/<h1[^>]*>That moment cannot be shown/);

  const abroad = await newPage(page, { timezoneId: "Asia/Kathmandu", locale: "de-DE", colorScheme: "dark" });
  const problems = [];
  abroad.on("pageerror", (error) => problems.push(error.message));
  abroad.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  for (const path of PAGES) {
    await abroad.goto(dashboard.url + path);
    await abroad.getByRole("banner").getByText("Live ·").waitFor();
  }
  await abroad.goto(`${url}?at=${at}`);
  const there = new Date(at).toLocaleTimeString("de-DE", { timeZone: "Asia/Kathmandu" });
  await abroad.getByRole("alert").getByText(`, ${there} (`).waitFor();
  expect(problems).toEqual([]);
});

test("Back does not bring back the verdict that a page was first sent with", async () => {
  await servers.load(nodePortPair());
  const { page, dashboard } = await visit([], servers.env);
  await expect.poll(() => statusOn(page)).toBe("untested");
  await page.reload();
  await page.getByRole("banner").getByText("Live ·").waitFor();
  await page.getByRole("region", { name: "Mirrors" }).getByRole("link").click();
  await page.waitForURL(dashboard.url + MIRROR);
  await scaleToZero();
  await expect.poll(() => statusOn(page)).toBe("failing");
  await page.route(`**${STREAM_ROUTE}*`, (route) => route.abort());
  await page.goBack();
  await expect.poll(() => headline(page)).toBe("No data yet");
});

test("one caller's verdict is marked as out of date while the next one's is on its way", async () => {
  await servers.load(withUnmeshedCaller());
  const { page } = await visit([], servers.env, MIRROR);
  await page.getByRole("option", { name: "test/legacy" }).waitFor({ state: "attached" });
  await page.route(`**${STREAM_ROUTE}*`, (route) => route.abort());
  await page.getByLabel("Caller").and(page.locator("select")).selectOption("test/legacy");
  await page.locator("main[aria-busy=true]").waitFor();
  await page.unrouteAll();
  await expect.poll(() => statusOn(page)).toBe("failing");
  expect(await page.getByRole("main").getAttribute("aria-busy")).toBe("false");
});

test("the first HTML keeps a cluster's markup as text, and holds nothing for a file or without the token", async () => {
  const token = "a-token-that-is-long-enough-for-this-test";
  const flags = [...brokenLink("</script><img src=x>"), "--auth", "token"];
  const { url, stop } = await startDashboard(flags, { MIRRORPATH_TOKEN: token });
  onTestFinished(async () => void (await stop()));
  const signedIn = async (path) => (await fetch(url + path, { headers: { Authorization: `Bearer ${token}` } })).text();
  const html = await signedIn(MIRROR);
  expect(html).toContain("&lt;/script&gt;&lt;img src=x&gt;");
  expect(html).not.toContain("<img src=x");
  for (const path of PAGES) {
    expect(await signedIn(path), path).toContain("takenAt");
    expect(await signedIn(`${path}?file=theirs.json`), path).not.toContain("takenAt");
    expect(await htmlOf(url + path), path).not.toContain("takenAt");
  }
});
