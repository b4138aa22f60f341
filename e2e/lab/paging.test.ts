// A fault that flaps, from the real requests to the page that its alert leads to. It takes as long as the rules do.
import { join, resolve } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { markedEdges } from "../support/browser";
import { diagnoseJson, startDashboard } from "../support/programs";
import { startPrometheus } from "../support/prometheus";
import { Lab } from "./lab";
import { WORK_FOLDER } from "./machine";
import { tunnel } from "./setups";
import { until } from "./until";

/** Where the shipped rules link to. The lab has its loopback to itself. */
const ADDRESS = "127.0.0.1:8484";
const FIVE_MINUTES = 300;
const WORKING = { mirrors: [{ status: "working" }], findings: [] };
const lab = new Lab();

beforeAll(async () => {
  await lab.start();
  await lab.setUp(tunnel());
  // Wait for the new Link's first probe to pass. Before that its gateway counts as dead, which opens an incident.
  await until(async () => {
    const { report } = await diagnoseJson(["--probes", "pod"], lab.env);
    expect(report).toMatchObject({ ...WORKING, links: [{ linkerd: { alive: true } }] });
  }, 180);
}, 600_000);

async function workingDashboard() {
  const flags = ["--probes", "pod", "--port", "8484", "--database", join(WORK_FOLDER, "history.db")];
  const dashboard = await startDashboard(flags, lab.env);
  onTestFinished(dashboard.stop);
  await expectWorking(dashboard);
  return dashboard;
}

function expectWorking(dashboard) {
  return until(async () => expect(await dashboard.report()).toMatchObject(WORKING), 180);
}

test(
  "two tunnel servers page within five minutes, as one incident, whose link opens its path after the fix and a restart",
  { timeout: 900_000 },
  async () => {
    const dashboard = await workingDashboard();
    // The intervals of the chart's ServiceMonitor, and of kube-prometheus.
    const prometheus = await startPrometheus(WORK_FOLDER, {
      global: { scrape_interval: "30s", evaluation_interval: "30s" },
      rule_files: [resolve("chart/alerts.yaml")],
      scrape_configs: [{ job_name: "mirrorpath", static_configs: [{ targets: [ADDRESS] }] }],
    });
    const before = (await dashboard.incidents()).incidents;
    expect(before).toEqual([]);

    await lab.paste("kubectl -n inlets scale deployment tunnel --replicas=2");
    const results = [];
    const alert = await until(async () => {
      results.push(...(await lab.requests(4)));
      const { data } = await (await fetch(`http://${prometheus}/api/v1/alerts`)).json();
      const paging = data.alerts.find(
        ({ state, labels }) => state === "firing" && labels.alertname === "MirrorpathLinkFailing",
      );
      expect(paging?.labels).toMatchObject({
        severity: "critical",
        cluster: "west",
        link: "linkerd-multicluster/east",
      });
      return paging;
    }, FIVE_MINUTES);
    const failed = results.filter((result) => result !== "200").length;
    expect([failed > 0, failed < results.length]).toEqual([true, true]);

    await lab.paste("kubectl -n inlets scale deployment tunnel --replicas=1");
    await expectWorking(dashboard);
    expect(await dashboard.stop()).toBe(0);
    const restarted = await workingDashboard();
    const { incidents } = await restarted.incidents();
    expect(incidents).toMatchObject([
      { link: "east", codes: expect.arrayContaining(["tunnel-disconnected"]), statusAfter: "working" },
    ]);

    const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu"] });
    onTestFinished(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(alert.annotations.dashboard_url);
    expect(new URL(page.url()).pathname).toBe(`/incidents/${incidents[0].id}`);
    const marked = async () => [...(await markedEdges(page, "error")), ...(await markedEdges(page, "warning"))];
    await expect.poll(marked).not.toEqual([]);
    await page.screenshot({ path: "test-results/screens/paging.png", fullPage: true });
    expect(await marked()).toContain("traffic:tunnel-server>tunnel-client");
    expect(await page.getByRole("region", { name: "What happened" }).innerText()).toMatch(
      /inlets\/tunnel in west spec\.replicas 1\s+became\s+2[^]*Ended\.[^]*spec\.replicas 2\s+became\s+1/,
    );
  },
);

test("a prober that is taken away shows in the metric that its alert reads", async () => {
  const { url } = await workingDashboard();
  const proberUp = async () =>
    /^mirrorpath_prober_up\{cluster="west",prober="unmeshed"\} (\d)/m.exec(
      await (await fetch(`${url}/metrics`)).text(),
    )?.[1];
  expect(await proberUp()).toBe("1");
  await lab.paste("kubectl --context west -n mirrorpath scale deployment mirrorpath-prober --replicas=0");
  await expect.poll(proberUp).toBe("0");
});
