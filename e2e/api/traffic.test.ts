import { createServer } from "node:http";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { nodePortPair } from "../scenarios/pairs";
import { mirrorpath } from "../support/programs";
import { startPrometheus } from "../support/prometheus";
import { ServerPair } from "../support/server-pair";
import { freePort, listen } from "../support/sockets";

const servers = new ServerPair();
beforeAll(() => servers.load(nodePortPair()));

/** A STAND-IN for a caller's proxy metrics: one call in four to the mirror fails, and other traffic stands beside it. */
function proxyMetrics() {
  let scrapes = 0;
  const mirror = 'dst_namespace="test",dst_service="podinfo-east",dst_target_cluster="east"';
  return createServer((_, response) => {
    scrapes++;
    response.end(`response_total{direction="outbound",${mirror},classification="success"} ${scrapes * 30}
response_total{direction="outbound",${mirror},classification="failure"} ${scrapes * 10}
response_total{direction="inbound",${mirror},classification="failure"} ${scrapes * 500}
response_total{direction="outbound",dst_namespace="test",dst_service="frontend",classification="failure"} ${scrapes * 500}
`);
  });
}

test("a real Prometheus gives each mirror's request and error rates", async () => {
  const proxy = await listen(proxyMetrics());
  onTestFinished(proxy.close);
  const address = await startPrometheus(servers.folder, {
    scrape_configs: [
      { job_name: "proxy", scrape_interval: "1s", static_configs: [{ targets: [`127.0.0.1:${proxy.port}`] }] },
    ],
  });

  const traffic = async () =>
    (await servers.diagnose(["--prometheus", `west=http://${address}/`])).report.mirrors[0].traffic;
  await expect.poll(async () => (await traffic())?.errorRatio).toBeCloseTo(0.25, 2);
  expect((await traffic()).requestsPerSecond).toBeGreaterThan(0);
  const { stdout } = await mirrorpath(
    ["diagnose", "--verbose", "--probes", "off", "--prometheus", `http://${address}`],
    servers.env,
  );
  // Prometheus extrapolates, so the share is an estimate here too.
  const [, percent] = /Real traffic in the last minute: [\d.]+ requests\/s, ([\d.]+)% failing\./.exec(stdout);
  expect(Number(percent) / 100).toBeCloseTo(0.25, 2);
});

test("a Prometheus that cannot be reached costs only the rates, and its password is not shown", async () => {
  const { report, status, stdout, stderr } = await servers.diagnose([
    "--prometheus",
    `http://me:hunter2@127.0.0.1:${await freePort()}`,
  ]);
  expect([status, report.mirrors[0].traffic]).toEqual([0, null]);
  expect(stderr).toContain("Cannot read traffic from the Prometheus of west: it cannot be reached");
  expect(stdout + stderr).not.toContain("hunter2");
});
