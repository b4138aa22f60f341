// npm run screenshot: makes the manual's pictures anew, from the demo.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { run } from "./run.js";
import { findProgram, installMissing } from "./tools.js";

const PICTURES = [
  { file: "docs/mirror.png", path: "/mirrors/hcloud/test/podinfo-home", shows: "[data-edge][data-severity=error]" },
  { file: "docs/overview.png", path: "/", shows: "[data-map-node]" },
];

async function addressOf(dashboard) {
  for await (const line of createInterface(dashboard.stdout)) {
    const [, url] = /mirrorpath is at (\S+)/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("The dashboard did not start.");
}

run(process.execPath, ["scripts/prepare.js"]);
installMissing(["chromium"]);
const { chromium } = await import("playwright-core");
const browser = await chromium.launch({ executablePath: findProgram("chromium") });
const dashboard = spawn(process.execPath, ["bin/mirrorpath.js", "serve", "--demo", "--port", "0"], {
  stdio: ["ignore", "pipe", "inherit"],
});
try {
  const url = await addressOf(dashboard);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  for (const { file, path, shows } of PICTURES) {
    await page.goto(url + path);
    await page.locator(shows).first().waitFor();
    await page.screenshot({ path: file });
    console.log(`Wrote ${file}.`);
  }
} finally {
  dashboard.kill();
  await browser.close();
}
