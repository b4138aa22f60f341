// A real oauth2-proxy in front. It signs people in from a password file, so that no identity provider is asked.
import { createHash, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nodePortReport } from "../scenarios/pairs";
import { headline, useBrowser } from "../support/browser";
import { dumpFlags } from "../support/dumps";
import { runDuringTest, scratchFolder } from "../support/programs";
import { freePort } from "../support/sockets";

const visit = useBrowser();
const folder = scratchFolder();
const PASSWORD = randomBytes(8).toString("hex");
const LINK = "/mirrors/west/test/podinfo-east?port=9898";

async function startProxy(upstream) {
  const [passwords, url] = [join(folder, "htpasswd"), `http://127.0.0.1:${await freePort()}`];
  writeFileSync(passwords, `jo:{SHA}${createHash("sha1").update(PASSWORD).digest("base64")}\n`);
  runDuringTest("oauth2-proxy", [
    `--upstream=${upstream}`,
    "--pass-user-headers",
    `--http-address=${url}`,
    `--htpasswd-file=${passwords}`,
    `--cookie-secret=${randomBytes(16).toString("hex")}`,
    "--cookie-secure=false",
    // It insists on a provider. This kind is not contacted until its button is pressed.
    ...["--provider=github", "--client-id=unused", "--client-secret=unused"],
  ]);
  await expect.poll(async () => (await fetch(`${url}/ping`)).status).toBe(200);
  return url;
}

async function signIn(page) {
  await page.getByLabel("Username").fill("jo");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByLabel("Password").press("Enter");
  await page.locator("[data-edge]").first().waitFor({ state: "attached" });
}

async function signedInBehindProxy() {
  const { source, target } = nodePortReport();
  const auth = ["--auth", "proxy", "--trusted-proxy", "127.0.0.1", "--identity-header", "X-Forwarded-User"];
  const { page: direct, dashboard, problems } = await visit([...auth, ...dumpFlags(folder, source, target)], {}, LINK);
  expect(await headline(direct)).toBe("Not signed in");
  expect(problems.splice(0)).toEqual([expect.stringContaining("status of 401")]);

  const [proxy, page] = [await startProxy(dashboard.url), await direct.context().newPage()];
  await page.goto(proxy + LINK);
  // The first HTML has the path, so the page's own stream opens only after it is seen.
  const streaming = page.waitForResponse((response) => response.url().includes("/api/ui/stream"));
  await signIn(page);
  await streaming;
  return { proxy, page };
}

test("a pasted link lands on its view, and a name that a client claims gets nowhere", async () => {
  const { proxy, page } = await signedInBehindProxy();
  expect([page.url(), await headline(page)]).toEqual([proxy + LINK, expect.stringContaining("podinfo-east")]);
  expect((await fetch(`${proxy}/api/v1/report`, { headers: { "X-Forwarded-User": "jo" } })).status).toBe(403);
});

test.each(["refuses", "redirects"])(
  "a proxy that %s once its session has ended asks for sign-in again",
  async (how) => {
    const { proxy, page } = await signedInBehindProxy();
    await page.context().clearCookies();
    // A STAND-IN for an ingress that redirects every request, as ingress-nginx does with auth-signin.
    if (how === "redirects") {
      const redirect = { status: 302, headers: { Location: "/oauth2/sign_in" } };
      await page.route("**/api/ui/stream*", (route) => route.fulfill(redirect), { times: 1 });
    }
    const asked = [];
    page.on("request", (request) => asked.push(new URL(request.url()).pathname));
    // The search needs another view, and so a new stream.
    await page.keyboard.press("/");
    await page.getByLabel("Username").waitFor();
    expect(asked.filter((path) => path === "/api/ui/stream")).toHaveLength(1);
    await signIn(page);
    expect(page.url()).toBe(proxy + LINK);
  },
);
