// Runs in a network namespace with no uplink, where the sample's gateway address is put on the loopback interface.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { request } from "node:https";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { PROBE_NOW_HEADER, PROBE_NOW_ROUTE } from "@/lib/evidence/on-demand";
import { editLink, verdictOf } from "../scenarios/edits";
import { nodePortPair } from "../scenarios/pairs";
import { splice } from "../lab/stand-ins/splice";
import { TOKENS } from "../support/api-server";
import { inspectScreen, useBrowser } from "../support/browser";
import { certify } from "../support/certificates";
import { writeKubeconfig } from "../support/kubeconfig";
import { diagnoseJson, mirrorpath, startDashboard } from "../support/programs";
import { ServerPair } from "../support/server-pair";
import { listen } from "../support/sockets";
import { standInDataPort, standInProbePort } from "../support/stand-in-gateway";
import { openStream } from "../support/stream";

const NODE = "192.168.111.6";
const root = await certify("CN=root.linkerd.cluster.local");
const pair = () => nodePortPair({ roots: root.cert }, { roots: root.cert });

if (readFileSync("/proc/net/route", "utf8").trim().includes("\n"))
  throw new Error("This tier must run with no uplink. Use: npm test -- network");
execFileSync("ip", ["link", "set", "lo", "up"]);
execFileSync("ip", ["address", "add", `${NODE}/32`, "dev", "lo"]);

const servers = new ServerPair();
const visit = useBrowser();
beforeAll(async () => {
  await servers.load(pair());
  // The address in the Link's credentials leads to the target's real API server.
  const toTarget = createServer((client) =>
    splice(client, connect(Number(new URL(servers.target.api.url).port), "127.0.0.1")),
  );
  return (await listen(toTarget, NODE, 6443)).close;
});

async function onNode(port, server) {
  const listener = await listen(server, NODE, port);
  onTestFinished(listener.close);
  return listener;
}

const entryProbes = ({ links }) => links[0].probes.filter(({ hop }) => hop === "nodeport");
const probed = (mode = "direct") => diagnoseJson(["--probes", mode], servers.env);

test("a gateway that answers on both ports is working", async () => {
  await onNode(31500, await standInDataPort(root));
  await onNode(31501, standInProbePort());
  const { report, status } = await probed();
  expect([status, ...verdictOf(report)]).toEqual([0, "working"]);
  expect(report.links[0].lanes.probe.status).toBe("working");
});

test.each([
  ["closed", async () => undefined, "network-blocked", "refused"],
  ["silent", async () => createServer(), "network-blocked", "timed-out"],
  ["a web server", async () => createHttpServer(), "gateway-foreign", "not-tls"],
  ["another identity", () => standInDataPort(root, { identity: "other.example" }), "gateway-foreign", "other-identity"],
  [
    "another mesh",
    async () => standInDataPort(await certify("CN=root.linkerd.cluster.local")),
    "gateway-foreign",
    "other-root",
  ],
])("a green probe port over a data port that is %s is failing", async (_, makeServer, code, outcome) => {
  const server = await makeServer();
  if (server) await onNode(31500, server);
  await onNode(31501, standInProbePort());
  const { report, status } = await probed();
  expect([status, ...verdictOf(report)]).toEqual([1, "failing", `error ${code} traffic:endpoints>nodeport`]);
  expect(entryProbes(report).map((probe) => probe.outcome)).toEqual([outcome, "passed"]);
});

test("from a laptop the same failure is shown, labelled, and blames nothing", async () => {
  const { report, status } = await probed("auto");
  expect([status, ...verdictOf(report)]).toEqual([0, "untested"]);
  expect(entryProbes(report)[0]).toMatchObject({
    outcome: "refused",
    counts: false,
    origin: { label: "this machine, outside west" },
  });
});

test("--probes off, a snapshot and the demo dial nothing, and a snapshot replays what was measured", async () => {
  const snapshot = join(servers.folder, "snapshot.json");
  writeFileSync(snapshot, (await mirrorpath(["snapshot", "--probes", "direct"], servers.env)).stdout);
  const data = await onNode(31500, createServer());
  await probed("off");
  const replayed = await diagnoseJson(["--from", snapshot, "--probes", "direct"]);
  expect(verdictOf(replayed.report)).toEqual(["failing", "error network-blocked traffic:endpoints>nodeport"]);
  const demo = await startDashboard(["--demo", "--probes", "direct"]);
  onTestFinished(demo.stop);
  await new Promise((resolve) => setTimeout(resolve, 1500));
  const { takenAt, links } = await demo.report();
  const shown = links.flatMap(({ probes }) => probes);
  expect(shown.filter(({ at, origin }) => at > takenAt || !origin.label.startsWith("the prober in"))).toEqual([]);
  expect(data.connections()).toBe(0);
});

test("the dashboard sees the data port close and open again", async () => {
  await onNode(31501, standInProbePort());
  const data = await onNode(31500, await standInDataPort(root));
  const dashboard = await startDashboard(["--probes", "direct"], servers.env);
  onTestFinished(dashboard.stop);
  const status = async () => (await dashboard.report()).mirrors[0]?.status;
  await expect.poll(status).toBe("working");
  await data.close();
  await expect.poll(status).toBe("failing");
  await onNode(31500, await standInDataPort(root));
  await expect.poll(status).toBe("working");
});

test("--wait keeps probing, and passes once the data port answers", async () => {
  const probePort = await onNode(31501, standInProbePort());
  const waiting = diagnoseJson(["--probes", "direct", "--wait", "1h", "--fail-on", "untested"], servers.env);
  // A round asks the probe port at each of its hops, and a second round shows that the first did not pass.
  await expect.poll(probePort.connections).toBeGreaterThan(2);
  await onNode(31500, await standInDataPort(root));
  const { report, status, stderr } = await waiting;
  expect([status, ...verdictOf(report)]).toEqual([0, "working"]);
  expect(stderr).toMatch(/Waiting up to .*failing/);
});

test("Probe now dials at once and then waits, and a network fault is on the timeline with no change to blame", async () => {
  await onNode(31501, standInProbePort());
  const data = await onNode(31500, await standInDataPort(root));
  const { page, dashboard } = await visit(["--probes", "direct"], servers.env, "/mirrors/west/test/podinfo-east");
  const [timeline, probes] = ["Timeline", "Probes"].map((name) => page.getByRole("region", { name }));
  await expect.poll(() => timeline.innerText()).toMatch(/Goes back \d\d s[^]*Latency from west's network: \d+ ms/);

  const dialledBefore = data.connections();
  await probes.getByRole("button", { name: "Probe now" }).press("Enter");
  await expect.poll(() => probes.getByRole("status").innerText()).toMatch(/^Probed: \d+ passed/);
  const { id } = (await dashboard.report()).links[0];
  const ask = (headers) => fetch(`${dashboard.url}${PROBE_NOW_ROUTE}?link=${id}`, { method: "POST", headers });
  const again = await ask({ [PROBE_NOW_HEADER]: "1" });
  expect([again.status, again.headers.has("Retry-After"), (await ask({})).status]).toEqual([429, true, 403]);
  expect(data.connections()).toBeGreaterThan(dialledBefore);
  expect(await probes.getByRole("button").innerText()).toMatch(/^Probe again in \d+ s$/);

  await data.close();
  await expect
    .poll(() => page.getByRole("region", { name: "What changed" }).innerText())
    .toContain("Nothing that mirrorpath reads for this path changed");
  await probes.getByRole("button", { name: "Probe now" }).click();
  await expect.poll(() => probes.getByRole("status").innerText()).toMatch(/\d+ failed/);
  await inspectScreen(page, "timeline-network-fault");
});

test("a data port that drops every other connection is degraded, though each second attempt passes", async () => {
  let count = 0;
  await onNode(31501, standInProbePort());
  await onNode(
    31500,
    (await standInDataPort(root)).on("connection", (socket) => count++ % 2 === 0 && socket.destroy()),
  );
  const dashboard = await startDashboard(["--probes", "direct"], servers.env);
  onTestFinished(dashboard.stop);
  await expect
    .poll(async () => {
      const report = await dashboard.report();
      return report.mirrors.length > 0 && [report.mirrors[0].status, entryProbes(report)[0]?.detail];
    })
    .toEqual(["degraded", expect.stringContaining("flapping:")]);
});

/** Passes requests on to a real API server, and notes them. */
async function noting(asked, { api, authority }) {
  const proxy = createHttpServer(({ url, headers }, response) => {
    asked.push(api.url + url.split("?")[0]);
    const options = {
      ca: authority.cert,
      headers: { accept: headers.accept ?? "*/*", authorization: `Bearer ${TOKENS.admin}` },
    };
    const onward = request(api.url + url, options, (answer) => {
      response.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(response);
    });
    onward.on("error", () => response.destroy()).end();
    response.on("close", () => onward.destroy());
  });
  const { port, close } = await listen(proxy);
  onTestFinished(close);
  return { cluster: { server: `http://127.0.0.1:${port}`, "insecure-skip-tls-verify": true }, user: {} };
}

test("200 viewers cause no API request and no probe that one does not", async () => {
  await onNode(31501, standInProbePort());
  const data = await onNode(31500, await standInDataPort(root));
  const asked = [];
  const contexts = { west: await noting(asked, servers.source), east: await noting(asked, servers.target) };
  const dashboard = await startDashboard(
    ["--probes", "direct"],
    writeKubeconfig(join(servers.folder, "noted"), contexts),
  );
  onTestFinished(dashboard.stop);
  const mirror = "cluster=west&namespace=test&name=podinfo-east";
  const views = ["overview", "mirrors", `mirror?${mirror}`, `timeline?${mirror}`, `object?${mirror}&kind=Service`];
  const watchTwoRounds = async (viewers) => {
    const streams = await Promise.all(Array.from({ length: viewers }, () => openStream(dashboard.url, views)));
    await expect.poll(() => streams.every(({ answers }) => answers.overview?.view.counts.working === 1)).toBe(true);
    const dialled = data.connections();
    await expect.poll(data.connections).toBeGreaterThanOrEqual(dialled + 2);
  };
  await watchTwoRounds(1);
  const [forOne, dialledForOne, startedAt] = [new Set(asked.splice(0)), data.connections(), Date.now()];
  await watchTwoRounds(199);

  // What remains goes by the clock: a round of probes each 4.5 s at most, and nothing more often than each second.
  const seconds = (Date.now() - startedAt) / 1000;
  expect(data.connections() - dialledForOne).toBeLessThanOrEqual(seconds / 4.5 + 2);
  expect(forOne).toContain(`${servers.source.api.url}/api/v1/services`);
  expect(asked.filter((path) => !forOne.has(path))).toEqual([]);
  expect(asked.filter((path) => asked.filter((other) => other === path).length > seconds + 1)).toEqual([]);
});

test("an address with no route fails only its share", async () => {
  await servers.load(editLink(pair(), { gatewayAddress: `${NODE},192.168.111.10` }));
  await onNode(31500, await standInDataPort(root));
  await onNode(31501, standInProbePort());
  const { report } = await probed();
  expect(verdictOf(report)).toEqual(["degraded", "warning network-blocked traffic:endpoints>nodeport"]);
  expect(report.findings[0].summary).toContain("192.168.111.10:31500");
});

test("--probes pod with no prober dials nothing, and says what is missing", async () => {
  const data = await onNode(31500, createServer());
  const { report, stderr } = await probed("pod");
  expect([...verdictOf(report), data.connections()]).toEqual(["untested", 0]);
  expect(stderr).toMatch(/west has no ready unmeshed prober.*mirrorpath prober manifest/);
});

test("a request that could not be sent is exit 2", async () => {
  const args = ["diagnose", "test/podinfo-east", "--probes", "pod", "--request", "/"];
  const { status, stderr } = await mirrorpath(args, servers.env);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/No request was sent.*no ready meshed prober/)]);
});
