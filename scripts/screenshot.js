// npm run screenshot: makes the manual's pictures anew, from the demo and the sample database.
import { spawn } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { run } from "./run.js";
import { findProgram, installMissing } from "./tools.js";

const SAMPLE = "e2e/databases/0001-incidents";
const MARKED_EDGE = "[data-edge][data-severity=error]";
const DEMO_PICTURES = [
  { file: "docs/mirror.png", path: "/mirrors/hcloud/test/podinfo-home", shows: MARKED_EDGE },
  { file: "docs/overview.png", path: "/", shows: "[data-map-node]" },
];

/** Only a dashboard of live clusters has a history, so it is given one that nothing answers for. */
function sampleHistoryFlags(folder) {
  const [kubeconfig, database] = [join(folder, "kubeconfig"), join(folder, "history.db")];
  const config = {
    "current-context": "west",
    contexts: [{ name: "west", context: { cluster: "west", user: "nobody" } }],
    clusters: [{ name: "west", cluster: { server: "https://127.0.0.1:1" } }],
    users: [{ name: "nobody", user: {} }],
  };
  writeFileSync(kubeconfig, JSON.stringify(config));
  copyFileSync(`${SAMPLE}/sqlite.db`, database);
  return ["--kubeconfig", kubeconfig, "--database", database, "--history-days", "3650", "--probes", "off"];
}

function incidentPicture() {
  const { incidents } = JSON.parse(readFileSync(`${SAMPLE}/expected.json`, "utf8"));
  const { id } = incidents.find(({ returns }) => returns > 0);
  return { file: "docs/incident.png", path: `/incidents/${id}`, shows: MARKED_EDGE, part: "main" };
}

async function addressOf(dashboard) {
  for await (const line of createInterface(dashboard.stdout)) {
    const [, url] = /mirrorpath is at (\S+)/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("The dashboard did not start.");
}

async function takePictures(page, flags, pictures) {
  const dashboard = spawn(process.execPath, ["bin/mirrorpath.js", "serve", "--port", "0", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const url = await addressOf(dashboard);
    for (const { file, path, shows, part } of pictures) {
      await page.goto(url + path);
      await page.locator(shows).first().waitFor();
      await (part ? page.locator(part) : page).screenshot({ path: file });
      console.log(`Wrote ${file}.`);
    }
  } finally {
    dashboard.kill();
  }
}

run(process.execPath, ["scripts/prepare.js"]);
installMissing(["chromium"]);
const { chromium } = await import("playwright-core");
const browser = await chromium.launch({ executablePath: findProgram("chromium") });
const folder = mkdtempSync(join(tmpdir(), "mirrorpath-"));
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await takePictures(page, ["--demo"], DEMO_PICTURES);
  await takePictures(page, sampleHistoryFlags(folder), [incidentPicture()]);
} finally {
  await browser.close();
  rmSync(folder, { recursive: true, force: true });
}
