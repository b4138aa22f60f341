import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { dump, load } from "js-yaml";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ACKNOWLEDGE_ANNOTATION } from "@/lib/model/annotations";
import { sent, withReadings } from "../scenarios/calls";
import { probedSnapshot, SAMPLE_TIME } from "../scenarios/edits";
import { nodePortPair, nodePortReport } from "../scenarios/pairs";
import { SAMPLE_ROOT } from "../scenarios/roots";
import { snapshotFlags } from "../support/dumps";
import { runProgram, scratchFolder, startDashboard } from "../support/programs";
import { startPrometheus } from "../support/prometheus";

const folder = scratchFolder();
const RULES = resolve("chart/alerts.yaml");
const BASE = "http://127.0.0.1:8484";
const HOSTILE = 'arn:aws:eks:1:cluster/a b&c#"} 1\nforged{d="\\\u001b[31m';
const AS_LABEL = HOSTILE.replace("\n", "\\u000a").replace("\u001b", "\\u001b");

let dashboard, metrics;
beforeAll(async () => {
  const acknowledged = nodePortReport();
  acknowledged.source.find("ConfigMap", "linkerd-config").metadata.annotations = {
    [ACKNOWLEDGE_ANNOTATION]: "networks-omit-services",
  };
  const broken = nodePortPair({ name: "north", nodes: ["10.9.0.1"] }, { name: "south" });
  broken.target.remove("Deployment", "linkerd-gateway").settle();
  // An issuer that cert-manager renews, so that every metric has a sample.
  const metadata = { name: "linkerd-identity-issuer", namespace: "linkerd" };
  acknowledged.source.add({
    apiVersion: "v1",
    kind: "Secret",
    metadata,
    type: "kubernetes.io/tls",
    data: { "tls.crt": btoa(SAMPLE_ROOT) },
  });
  const snapshot = withReadings(probedSnapshot(acknowledged, {}, { latencyMs: 12 }), {
    "west/frontend": { sent: [sent({}, { errors: { FAIL_FAST: 30 } })] },
  });
  snapshot.trafficReads = [
    { cluster: "west", source: "proxies", pods: 1, sampledPods: 1, unread: [], at: SAMPLE_TIME },
  ];
  const [north, south] = probedSnapshot(broken).clusters;
  snapshot.clusters.push({ ...north, name: HOSTILE }, south);
  snapshot.targets = { east: "east", south: "south" };
  dashboard = await startDashboard(snapshotFlags(folder, snapshot));
  metrics = await (await fetch(`${dashboard.url}/metrics`)).text();
}, 120_000);
afterAll(() => dashboard.stop());

const samples = () => metrics.split("\n").filter((line) => /^\w/.test(line));
const namesIn = (text) => [...new Set(text.match(/\b(mirrorpath|process|nodejs)_[a-z_]+/g))].sort();
const alertNames = () =>
  load(readFileSync(RULES, "utf8")).groups.flatMap(({ rules }) => rules.map(({ alert }) => alert));

/** Each expectation is a time, and the labels of the alerts of each name that then fire. All others must be silent. */
async function expectAlerts(series, expectations, more = {}) {
  const firing = (eval_time, alerts) => ({
    expr: 'count without (alertstate, severity) (ALERTS{alertstate="firing"})',
    eval_time,
    exp_samples: alerts.map((labels) => ({ labels, value: 1 })),
  });
  const one = {
    interval: "1m",
    input_series: Object.entries(series).map(([name, values]) => ({ series: name, values })),
    promql_expr_test: Object.entries(expectations).map(([time, alerts]) => firing(time, alerts)),
    ...more,
  };
  const path = join(folder, "rules-test.yaml");
  writeFileSync(path, dump({ rule_files: [RULES], evaluation_interval: "1m", tests: [one] }));
  const { status, stdout, stderr } = await runProgram("promtool", ["test", "rules", path]);
  expect(status, stdout + stderr).toBe(0);
}

test("promtool accepts the metrics, in which a hostile name stays a label", async () => {
  const checked = spawnSync("promtool", ["check", "metrics"], { input: metrics, encoding: "utf8" });
  expect([checked.status, checked.stdout + checked.stderr]).toEqual([0, ""]);
  expect(metrics).toContain(`mirrorpath_cluster_state{cluster=${JSON.stringify(AS_LABEL)},state="ready"} 1`);
  expect(metrics.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(metrics).not.toMatch(/^forged/m);
  expect((await fetch(`${dashboard.url}/metrics`)).headers.get("Content-Type")).toContain("version=0.0.4");
});

test("the manual lists exactly the metrics and labels that are served, and the rules use no others", () => {
  const manual = readFileSync("docs/metrics.md", "utf8");
  const labelsOf = (line) => [...line.replace(/"(\\.|[^"\\])*"/g, "").matchAll(/(\w+)=/g)].map(([, name]) => name);
  const served = Object.fromEntries(samples().map((line) => [/^\w+/.exec(line)[0], labelsOf(line)]));
  const rows = [...manual.matchAll(/^\| `([a-z_]+_[a-z_]+)` +\|([^|]*)\|/gm)];
  expect(Object.fromEntries(rows.map(([, name, labels]) => [name, labels.match(/\w+/g) ?? []]))).toEqual(served);
  expect(namesIn(manual)).toEqual(Object.keys(served).sort());
  expect(Object.keys(served)).toEqual(expect.arrayContaining(namesIn(readFileSync(RULES, "utf8"))));
  expect(manual.match(/(?<=^\| `)Mirrorpath\w+/gm)).toEqual(alertNames());
});

test("promtool accepts the rules, and each has a link", async () => {
  expect(await runProgram("promtool", ["check", "rules", "--lint-fatal", RULES])).toMatchObject({ status: 0 });
  for (const { annotations } of load(readFileSync(RULES, "utf8")).groups[0].rules)
    expect(annotations.dashboard_url.startsWith(`${BASE}/`)).toBe(true);
});

test("from two replicas' real metrics, the unacknowledged cause fires once, with a link that opens its page", async () => {
  const { findings } = await dashboard.report();
  const errors = findings.filter(({ severity }) => severity === "error");
  expect(errors.map(({ acknowledged }) => acknowledged).sort()).toEqual([false, true]);
  const { id, code } = errors.find(({ acknowledged }) => !acknowledged);

  const scraped = ["a", "b"].flatMap((pod) =>
    samples()
      .filter((line) => line.includes("{"))
      .map((line) => [line.replace(/\} \S+$/, `,pod="${pod}"}`), `${line.split(" ").at(-1)}x10`]),
  );
  const labels = { cluster: AS_LABEL, link: "linkerd-multicluster/south", code };
  const link = `/finding?${new URLSearchParams(labels)}`;
  const exp_annotations = {
    summary: `Cross-cluster traffic is broken in ${AS_LABEL}, on Link ${labels.link}: ${code}`,
    description: "Mirrors affected: 1. The dashboard has the failing edge, the evidence and a fix.",
    dashboard_url: `${BASE}${link}&at=180`,
  };
  const exp_alerts = [{ exp_labels: { ...labels, severity: "critical" }, exp_annotations }];
  const alert_rule_test = [{ eval_time: "3m", alertname: "MirrorpathTrafficBroken", exp_alerts }];
  await expectAlerts(Object.fromEntries(scraped), { "1m": [] }, { alert_rule_test });

  const opened = await fetch(dashboard.url + link);
  const page = `/mirrors/${encodeURIComponent(HOSTILE)}/test/podinfo-south?finding=${encodeURIComponent(id)}`;
  expect([opened.status, opened.url]).toEqual([200, dashboard.url + page]);
  expect((await fetch(`${dashboard.url}/finding?code=mended`)).url).toBe(`${dashboard.url}/`);
});

const ALIVE = { 'mirrorpath_build_info{job="m",namespace="a"}': "1x60" };

test("a warning alerts after a while, and advice never", () =>
  expectAlerts(
    {
      ...ALIVE,
      'mirrorpath_finding_mirrors{code="a",severity="warning",acknowledged="false"}': "0x20 stale",
      'mirrorpath_finding_mirrors{code="b",severity="warning",acknowledged="true"}': "5x60",
      'mirrorpath_finding_mirrors{code="c",severity="info",acknowledged="false"}': "5x60",
    },
    { "14m": [], "16m": ['{alertname="MirrorpathTrafficAtRisk",code="a"}'], "22m": [] },
  ));

const LINK = 'cluster="west",link="mc/east"';
const LINK_FAILING = [`{alertname="MirrorpathLinkFailing",${LINK}}`];
const every10s = { interval: "10s" };
const ALIVE_10S = { 'mirrorpath_build_info{job="m",namespace="a"}': "1x200" };
const lane = (status, more = "") => `mirrorpath_link_status{${LINK},lane="traffic",status="${status}"${more}}`;
const repeat = (times, values) => Array(times).fill(values).join(" ");

test("a Link that flaps pages within five minutes, though no code ever stands for two, and stops after it", () =>
  expectAlerts(
    {
      ...ALIVE_10S,
      [lane("failing")]: `${repeat(7, "1 1 0 0 0 0")} 0x150`,
      [lane("degraded")]: `${repeat(7, "0 0 1 1 0 0")} 0x150`,
      [`mirrorpath_finding_mirrors{${LINK},code="a",severity="error",acknowledged="false"}`]: repeat(
        7,
        "_ 1 stale _ _ _",
      ),
    },
    { "2m": [], "4m": LINK_FAILING, "8m": LINK_FAILING, "16m": [] },
    every10s,
  ));

test.each([
  [
    "one outage of 90 s, on two replicas",
    { [lane("failing", ',pod="a"')]: "1x8 0x99", [lane("failing", ',pod="b"')]: "1x8 0x99" },
  ],
  ["an acknowledged fault", { [lane("failing")]: "1x99", [`mirrorpath_link_acknowledged{${LINK}}`]: "1x99" }],
  ["a dead probe lane", { [lane("failing").replace("traffic", "probe")]: "1x99" }],
  ["a few failed calls on a quiet Link", { [`mirrorpath_calls_per_second{${LINK},result="failed"}`]: "1x5 stale" }],
])("%s does not page", (_, series) =>
  expectAlerts({ ...ALIVE_10S, ...series }, { "3m": [], "6m": [], "12m": [] }, every10s),
);

test("a short burst in which most calls fail pages, and a busy Link's small share does not", async () => {
  const calls = (succeeded) => ({
    ...ALIVE_10S,
    [`mirrorpath_calls_per_second{${LINK},result="failed"}`]: "0x5 50x3 0x99",
    [`mirrorpath_calls_per_second{${LINK},result="succeeded"}`]: `${succeeded}x99`,
  });
  await expectAlerts(calls(2), { "4m": LINK_FAILING }, every10s);
  await expectAlerts(calls(500), { "4m": [] }, every10s);
});

test("a lost prober and lost traffic readings alert, and those that never worked do not", () =>
  expectAlerts(
    {
      ...ALIVE,
      'mirrorpath_prober_up{cluster="lost",prober="meshed"}': "1x4 0x10 1x10",
      'mirrorpath_prober_up{cluster="never",prober="unmeshed"}': "0x30",
      'mirrorpath_proxies{cluster="lost",state="sampled"}': "5x4 0x10 5x10",
      'mirrorpath_proxies{cluster="lost",state="all"}': "5x30",
      'mirrorpath_proxies{cluster="emptied",state="sampled"}': "5x4 0x30",
      'mirrorpath_proxies{cluster="emptied",state="all"}': "5x4 0x30",
    },
    {
      "8m": [],
      "12m": [
        '{alertname="MirrorpathMeasurementsLost",cluster="lost",lost="meshed probes",prober="meshed"}',
        '{alertname="MirrorpathMeasurementsLost",cluster="lost",lost="traffic readings"}',
      ],
      "18m": [],
    },
  ));

test("a root alerts a month before its end, and an issuer that is renewed only once that is overdue", () => {
  const time = (what, cluster, certificate, days) => [
    `mirrorpath_certificate_${what}_timestamp_seconds{cluster="${cluster}",certificate="${certificate}"}`,
    `${days * 86_400}x30`,
  ];
  const series = [
    ...[time("expiry", "a", "root", 29), time("expiry", "b", "root", 31)],
    ...[time("expiry", "a", "issuer", 1), time("renewal_due", "a", "issuer", 0.5)],
    ...[time("expiry", "b", "issuer", 0.25), time("renewal_due", "b", "issuer", 0)],
  ];
  const expiring = (labels) => `{alertname="MirrorpathCertificateExpiring",${labels}}`;
  return expectAlerts(
    { ...ALIVE, ...Object.fromEntries(series) },
    { "10m": [expiring('cluster="a",certificate="root"'), expiring('cluster="b",certificate="issuer"')] },
  );
});

test("stale data and a cluster that cannot be read alert, and a short gap does not", () =>
  expectAlerts(
    {
      ...ALIVE,
      'mirrorpath_data_age_seconds{cluster="lost"}': "0+60x10 0x20",
      'mirrorpath_data_age_seconds{cluster="blip"}': "0 60 120 180 0x30",
      'mirrorpath_cluster_state{cluster="shut",state="forbidden"}': "1x10 0x20",
      'mirrorpath_cluster_state{cluster="slow",state="loading"}': "1 1 0x30",
    },
    {
      "4m": [],
      "7m": [
        '{alertname="MirrorpathDataStale",cluster="lost"}',
        '{alertname="MirrorpathClusterUnread",cluster="shut"}',
      ],
      "12m": [],
    },
  ));

test("a dead mirrorpath alerts once, alone or beside another, and a new pod does not", async () => {
  const dead = { 'mirrorpath_build_info{job="m",namespace="b"}': "1x4 stale" };
  const down = { "8m": [], "12m": ['{alertname="MirrorpathDown",job="m",namespace="b"}'] };
  await expectAlerts(dead, down);
  await expectAlerts({ ...ALIVE, ...dead }, down);
  await expectAlerts({ ...dead, 'mirrorpath_build_info{job="m",namespace="b",pod="new"}': "_x7 1x30" }, { "12m": [] });
  await expectAlerts({}, { "6m": ['{alertname="MirrorpathDown"}'] });
});

test("a real Prometheus scrapes with the token, and the rules raise the cause from what it stored", async () => {
  const token = "a-token-for-this-test-only";
  const flags = ["--auth", "token", ...snapshotFlags(folder, probedSnapshot(nodePortReport()))];
  const shared = await startDashboard(flags, { MIRRORPATH_TOKEN: token });
  onTestFinished(shared.stop);
  const job = { job_name: "mirrorpath", honor_labels: true, authorization: { credentials: token } };
  const address = await startPrometheus(folder, {
    global: { scrape_interval: "1s", evaluation_interval: "1s" },
    rule_files: [RULES],
    scrape_configs: [{ ...job, static_configs: [{ targets: [new URL(shared.url).host] }] }],
  });
  const broken = async () =>
    (await (await fetch(`http://${address}/api/v1/alerts`)).json()).data.alerts
      .filter(({ labels }) => labels.alertname === "MirrorpathTrafficBroken")
      .map(({ annotations }) => annotations.dashboard_url);
  await expect
    .poll(broken, { timeout: 45_000 })
    .toEqual([
      expect.stringMatching(
        /\/finding\?cluster=west&link=linkerd-multicluster%2Feast&code=networks-omit-services&at=\d{10}$/,
      ),
    ]);
});

test("every query of the Grafana dashboard gets data from a real Prometheus", async () => {
  const address = await startPrometheus(mkdtempSync(join(folder, "grafana-")), {
    global: { scrape_interval: "1s" },
    scrape_configs: [{ job_name: "mirrorpath", static_configs: [{ targets: [new URL(dashboard.url).host] }] }],
  });
  const { panels } = JSON.parse(readFileSync("chart/grafana-dashboard.json", "utf8"));
  for (const { expr } of panels.flatMap(({ targets }) => targets)) {
    const query = new URLSearchParams({ query: expr.replace(/\$(cluster|link)/g, ".*") });
    const series = async () =>
      (await (await fetch(`http://${address}/api/v1/query?${query}`)).json()).data.result.length;
    await expect.poll(series, { timeout: 45_000, message: expr }).toBeGreaterThan(0);
  }
});
