import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { nodePortReport } from "../scenarios/pairs";
import { headline, inspectScreen, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { scratchFolder } from "../support/programs";

const visit = useBrowser();
const folder = scratchFolder();
const TOKEN = randomBytes(16).toString("hex");
const MIRROR = "/mirrors/west/test/podinfo-east";

function visitShared(path, name = "west") {
  const { source, target } = nodePortReport();
  return visit(
    ["--auth", "token", ...dumpFlags(folder, { ...source, name }, target)],
    { MIRRORPATH_TOKEN: TOKEN },
    path,
  );
}

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

test("a pasted link lands on its view after sign-in, even by way of a wrong token", async () => {
  const link = `${MIRROR}?lane=probe&q=a%2Fb+c#fix-1`;
  const { page, dashboard, forgiveRefusals } = await visitShared(link);
  expect(await headline(page)).toBe("Sign in");
  await inspectScreen(page, "sign-in");

  await signIn(page, "not the token");
  expect(await page.getByRole("alert").innerText()).toBe("That is not the token.");
  await inspectScreen(page, "sign-in-refused");
  forgiveRefusals();

  await signIn(page, ` ${TOKEN} `);
  await expect.poll(() => headline(page)).toContain("podinfo-east");
  expect(page.url()).toBe(dashboard.url + link);
  expect(await page.evaluate(() => document.cookie)).toBe("");
});

test("an alert's link opens the failing mirror after sign-in, in a cluster that is named by its ARN", async () => {
  const cluster = "arn:aws:eks:eu-west-1:111122223333:cluster/west";
  const labels = new URLSearchParams({ cluster, link: "linkerd-multicluster/east", code: "networks-omit-services" });
  const { page } = await visitShared(`/finding?${labels}`, cluster);
  await signIn(page, TOKEN);
  await page.locator("[data-code=networks-omit-services]").waitFor();
  expect(await headline(page)).toContain("podinfo-east");
  expect(new URL(page.url()).pathname).toBe(MIRROR.replace("west", encodeURIComponent(cluster)));
});

test("signing out takes every tab to the sign-in page, which keeps the chosen theme and the way back", async () => {
  const { page, dashboard, forgiveRefusals } = await visitShared("/?status=failing");
  await signIn(page, TOKEN);
  await expect.poll(() => headline(page)).toContain("failing");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.locator("html[data-theme=dark]").waitFor({ state: "attached" });

  const other = await page.context().newPage();
  await other.goto(`${dashboard.url}/sign-out`);
  await other.getByRole("button", { name: "Sign out" }).click();
  await page.getByText("Your session has ended").waitFor();
  expect(await page.locator("html").getAttribute("data-theme")).toBe("dark");
  expect(await page.context().cookies()).toEqual([]);
  await signIn(page, TOKEN);
  await page.waitForURL(`${dashboard.url}/?status=failing`);
  forgiveRefusals();
});

test("no screen or tool breaks the content security policy, which stops markup that got into a page", async () => {
  const { page, dashboard, problems } = await visitShared("/");
  // Some violations are caught by the script that caused them, and never reach the console.
  const violations = [];
  await page.exposeFunction("violated", (violation) => violations.push(violation));
  await page.addInitScript(() =>
    addEventListener("securitypolicyviolation", (event) => violated(`${event.effectiveDirective} ${event.blockedURI}`)),
  );
  await signIn(page, TOKEN);
  for (const [path, words] of [
    ["/", "failing"],
    ["/wall", "failing"],
    ["/links/west/linkerd-multicluster/east", "east"],
    [MIRROR, "podinfo-east"],
  ]) {
    await page.waitForURL((url) => url.pathname !== "/sign-in");
    await page.goto(dashboard.url + path);
    await expect.poll(() => headline(page)).toContain(words);
  }
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await page.getByRole("button", { name: "Search" }).click();
  await page.getByRole("dialog").getByRole("option").first().waitFor();
  await page.keyboard.press("Escape");
  const saved = async (name) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText(name).click()]);
    return download.path();
  };
  await saved("Save image");
  await page.locator("input[type=file]").setInputFiles(await saved("Save snapshot"));
  await page.waitForURL(/file=/);
  await expect.poll(() => headline(page)).toMatch(/failing|podinfo-east/);
  expect([violations, problems]).toEqual([[], []]);

  await page.evaluate(() =>
    document.body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="window.ran = 1"><p style="color: red">'),
  );
  await expect.poll(() => violations.toSorted()).toEqual(["script-src-attr inline", "style-src-attr inline"]);
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  expect(problems.splice(0)).toEqual([1, 2].map(() => expect.stringContaining("Content Security Policy")));
});
