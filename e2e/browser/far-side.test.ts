import { expect, test } from "vitest";
import { scale } from "../scenarios/edits";
import { loadBalancerPair, settled } from "../scenarios/pairs";
import { inspectScreen, useBrowser } from "../support/browser";
import { FarSidePair, kubeconfigOf } from "../support/far-side";

const servers = new FarSidePair();
const visit = useBrowser();

test("with a Link's credentials the page says what is missing, and asks once for the target's context", async () => {
  const pair = loadBalancerPair();
  scale(pair.target, "linkerd-gateway", 0);
  const token = await servers.link(settled(pair));
  const { page } = await visit(["--link-credentials"], servers.callerOnly, "/mirrors/west/test/podinfo-east");

  const notice = page.locator("details", { hasText: "Only part of east is read" });
  await notice.locator("summary").click();
  await inspectScreen(page, "link-credentials");
  await notice.getByLabel("What is your kubectl context for east called?").fill("prod east");
  await notice.getByRole("button", { name: "Use it" }).click();
  await expect.poll(() => notice.locator("pre").innerText()).toContain("kubeconfig --context 'prod east' --name east");
  expect(await page.locator("[data-code=gateway-not-ready] pre").innerText()).toContain(
    "kubectl --context 'prod east' ",
  );
  expect(await page.getByLabel("What is your kubectl context").count()).toBe(0);
  expect(await page.content()).not.toContain(token.split(".")[2]);

  await servers.setCredentials("east", kubeconfigOf("east", servers.target.entry, { exec: { command: "true" } }));
  const refusal = page.getByRole("region", { name: "No usable credentials for east" });
  await expect.poll(() => refusal.allInnerTexts()).toEqual([expect.stringContaining("which would run a command")]);
  await page.screenshot({ path: "test-results/screens/link-credentials-refused.png", fullPage: true });
});
