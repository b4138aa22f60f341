import { createServer as createHttpServer, get } from "node:http";
import { connect, createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { STREAM_ROUTE } from "@/lib/stream/protocol";
import { splice } from "../lab/stand-ins/splice";
import { headline, inspectScreen, useBrowser } from "../support/browser";
import { ServerPair } from "../support/server-pair";
import { listen } from "../support/sockets";

const servers = new ServerPair();
const visit = useBrowser();
const MIRROR = "/mirrors/west/test/podinfo-east";
const scaleTo = (count) => servers.paste(`kubectl --context east -n test scale deployment podinfo --replicas=${count}`);

/** A page of the dashboard, by way of a server of the test's own. */
async function visitThrough(serverFor) {
  await servers.load(nodePortPair());
  const { page: first, dashboard } = await visit([], servers.env);
  const between = await listen(serverFor(new URL(dashboard.url)));
  onTestFinished(between.close);
  const page = await first.context().newPage();
  await page.goto(`http://127.0.0.1:${between.port}${MIRROR}`);
  await expect.poll(() => headline(page)).toContain("untested");
  return page;
}

function openStreams(page) {
  const open = new Set();
  page.on("request", (request) => request.url().includes(STREAM_ROUTE) && open.add(request));
  for (const event of ["requestfinished", "requestfailed"]) page.on(event, (request) => open.delete(request));
  return () => [...open].map((request) => new URL(request.url()).searchParams.getAll("view").length);
}

/** A headless browser hides no tab, so the page is told that it is hidden. */
function setHidden(page, value) {
  return page.evaluate((hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, value);
}

test("a port-forward that hangs is shown, and the page catches up by itself when there is a new one", async () => {
  let isHung = false;
  const clients = [];
  const page = await visitThrough(({ port }) =>
    createServer((client) => {
      clients.push(client);
      if (!isHung) splice(client, connect(Number(port), "127.0.0.1"));
    }),
  );
  isHung = true;
  for (const client of clients) client.unpipe().cork();
  const lost = page.getByRole("alert").getByText("Cannot reach the mirrorpath server. This page is stale.");
  await lost.waitFor();
  expect(await page.getByRole("banner").innerText()).toContain("Stale");
  await scaleTo(0);
  expect(await headline(page)).toContain("untested");

  isHung = false;
  await expect.poll(() => headline(page)).toContain("failing");
  await lost.waitFor({ state: "detached" });
});

test("behind a proxy that holds every answer back until it ends, the page polls and stays live", async () => {
  const page = await visitThrough(({ origin }) =>
    createHttpServer((request, response) => {
      const asked = get(origin + request.url, (answer) =>
        buffer(answer).then(
          (body) => response.writeHead(answer.statusCode, answer.headers).end(body),
          () => response.destroy(),
        ),
      );
      asked.on("error", () => response.destroy());
      response.on("close", () => asked.destroy());
    }),
  );
  await scaleTo(0);
  await expect.poll(() => headline(page)).toContain("failing");
  await expect.poll(() => page.getByRole("banner").innerText()).toContain("Live ·");
});

test("a tab has one stream for all its views, and none while it is hidden", async () => {
  await servers.load(nodePortPair());
  const { page, dashboard } = await visit([], servers.env);
  await expect.poll(() => headline(page)).toBe("No fault found");
  await page.getByRole("region", { name: "Mirrors" }).getByRole("link").waitFor();
  const viewsInStreams = openStreams(page);
  await page.goto(dashboard.url + MIRROR);
  await page.locator('[data-part="traffic:pods"]').click();
  await page.getByLabel("YAML").waitFor();
  await expect.poll(viewsInStreams).toEqual([4]);
  expect(await page.getByRole("button", { name: "Sign out" }).count()).toBe(0);

  await setHidden(page, true);
  await expect.poll(viewsInStreams).toEqual([]);
  await scaleTo(0);
  await setHidden(page, false);
  await expect.poll(() => headline(page)).toContain("failing");
});

test("a wall whose data is stale blames the server only when that is out of reach", async () => {
  await servers.load(nodePortPair());
  const { page, dashboard } = await visit([], servers.env, "/wall");
  await expect.poll(() => headline(page)).toBe("No fault found");
  const notLive = page.getByRole("alert").getByText("STALE");
  await setHidden(page, true);
  expect(await notLive.innerText()).toMatch(/^STALE. Waiting for an update. Updated .+ ago.$/);
  await page.screenshot({ path: "test-results/screens/wall-old.png" });

  await setHidden(page, false);
  await notLive.waitFor({ state: "detached" });
  await dashboard.stop();
  await notLive.getByText("Cannot reach the mirrorpath server").waitFor();
});

test("more windows than a browser has connections all load, and all stay current", async () => {
  await servers.load(nodePortPair());
  const { page, dashboard } = await visit([], servers.env, "/wall");
  const pages = [page];
  while (pages.length < 8) {
    pages.push(await page.context().newPage());
    await pages.at(-1).goto(`${dashboard.url}/wall`);
  }
  await scaleTo(0);
  for (const one of pages) await expect.poll(() => headline(one)).toContain("1 of 1 mirror failing");
});

test("a viewer who signed in with the token can sign out, and one whose session ends is sent to sign in and back", async () => {
  const token = "a-token-that-is-long-enough-for-this-test";
  const { page, dashboard, forgiveRefusals } = await visit(
    ["--demo", "--auth", "token"],
    { MIRRORPATH_TOKEN: token },
    "/?q=pod",
  );
  const signOut = page.getByRole("button", { name: "Sign out" });
  const signIn = async () => {
    await page.locator("input[type=password]").fill(token);
    await page.keyboard.press("Enter");
    await page.getByRole("searchbox").waitFor();
  };
  await signIn();
  await inspectScreen(page, "signed-in");
  await page.context().clearCookies();
  await page.getByRole("searchbox").fill("info");
  await page.waitForURL(`${dashboard.url}/sign-in?ended&next=${encodeURIComponent("/?q=info")}`);
  await signIn();
  expect(page.url()).toBe(`${dashboard.url}/?q=info`);
  await signOut.click();
  await page.waitForURL("**/sign-in*");
  forgiveRefusals();
});
