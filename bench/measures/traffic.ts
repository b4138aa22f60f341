// What reading proxies adds, with STAND-IN proxies on the calling pods' own addresses.
import { execFileSync } from "node:child_process";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { until } from "@/e2e/lab/until";
import { listen } from "@/e2e/support/sockets";
import { proxyMetrics, unrelatedMetrics } from "@/e2e/support/stand-in-proxy";
import { BUDGET } from "@/server/traffic/budget";
import { CALLER, MIRRORS_PER_NAMESPACE, placeOf } from "../fleet";
import { MIRRORPATH, processorSeconds, succeeded, usageOf, withServer, type Server } from "../processes";
import { atMost, mebibytes, seconds, type Row } from "../rows";
import type { Stage } from "../stage";
import { Viewers } from "../viewers";

const CALLS_PER_SECOND = 10;
const SETTLE_MS = 40_000;
const MEASURE_MS = 60_000;
/** A real proxy with a few destinations has about this much. */
const UNRELATED = gzipSync(unrelatedMetrics(100_000));

interface Proxies {
  count: number;
  requests: number;
  /** From then on, every call to the first mirror fails fast. */
  failingSince: number;
}

/** Each pod calls the fleet's first mirror, and two of its own namespace. */
async function startProxies({ fleet }: Stage): Promise<Proxies> {
  const nameOf = (index: number): string =>
    `${placeOf(fleet.shape, index).namespace}/${placeOf(fleet.shape, index).name}`;
  const pods = fleet.caller.objects.filter(
    ({ kind, metadata }) => kind === "Pod" && metadata.namespace.startsWith("team-"),
  );
  const [proxies, startedAt] = [{ count: pods.length, requests: 0, failingSince: Infinity }, Date.now()];
  const callsUntil = (time: number): number => Math.floor(((time - startedAt) / 1000) * CALLS_PER_SECOND);
  for (const { metadata, status } of pods) {
    const first = Number(metadata.namespace.split("-")[1]) * MIRRORS_PER_NAMESPACE;
    const server = createServer((_, response) => {
      proxies.requests++;
      const [all, passed] = [callsUntil(Date.now()), callsUntil(Math.min(Date.now(), proxies.failingSince))];
      const text = proxyMetrics([
        { mirror: nameOf(0), port: 8080, statuses: { 200: passed }, failedFast: all - passed },
        ...[1, 2].map((own) => ({ mirror: nameOf(first + own), port: 8080, statuses: { 200: all } })),
      ]);
      response.setHeader("content-encoding", "gzip").end(Buffer.concat([gzipSync(text), UNRELATED]));
    });
    execFileSync("ip", ["address", "add", `${String(status.podIP)}/32`, "dev", "lo"]);
    await listen(server, String(status.podIP), 4191);
  }
  return proxies;
}

export async function measureTraffic(stage: Stage): Promise<Row[]> {
  const proxies = await startProxies(stage);
  const reading: Stage = { ...stage, flags: [...stage.flags, "--traffic", "on"] };
  const { namespace, name } = placeOf(stage.fleet.shape, 0);
  const view = `mirror?cluster=${CALLER}&namespace=${namespace}&name=${name}`;
  const statusIn = async ({ url }: Server): Promise<string> =>
    ((await (await fetch(`${url}/api/ui/${view}`)).json()) as { mirrors: [{ status: string }] }).mirrors[0].status;

  /** With one viewer on that mirror's page. */
  const costOf = (own: Stage, then?: (server: Server) => Promise<number[]>) =>
    withServer(own, async (server) => {
      const viewer = new Viewers([`${server.url}/api/ui/stream?view=${encodeURIComponent(view)}`], 1);
      await sleep(SETTLE_MS);
      const [busyBefore, requestsBefore] = [processorSeconds(server.pid), proxies.requests];
      await sleep(MEASURE_MS);
      const cores = (processorSeconds(server.pid) - busyBefore) / (MEASURE_MS / 1000);
      const [requests, { peakBytes }] = [
        (proxies.requests - requestsBefore) / (MEASURE_MS / 1000),
        usageOf(server.pid),
      ];
      const delays = (await then?.(server)) ?? [];
      if (viewer.lost > 0) throw new Error("The viewer's stream was refused.");
      viewer.leave();
      return { cores, requests, peakBytes, delays };
    });
  const delaysOfFailure = async (server: Server): Promise<number[]> => {
    proxies.failingSince = Date.now();
    const delayUntil = async (...statuses: string[]): Promise<number> => {
      await until(async () => statuses.includes(await statusIn(server)) || Promise.reject(new Error("Not yet.")), 120);
      return Date.now() - proxies.failingSince;
    };
    return [await delayUntil("degraded", "failing"), await delayUntil("failing")];
  };

  const diagnosed = async ({ flags, env }: Stage): Promise<number> =>
    (await succeeded([...MIRRORPATH, "diagnose", ...flags], env)).ms;
  const longerMs = (await diagnosed(reading)) - (await diagnosed(stage));
  const [off, on] = [await costOf(stage), await costOf(reading, delaysOfFailure)];
  const [shownMs = NaN, failingMs = NaN] = on.delays;
  const [addedBytes, addedCores] = [on.peakBytes - off.peakBytes, on.cores - off.cores];
  const cores = (count: number): string => `${count.toFixed(2)} cores`;
  const rate = (count: number): string => `${count.toFixed(0)} a second`;
  return [
    {
      measure: `Reading ${proxies.count} calling pods' proxies: added peak memory`,
      figure: `${mebibytes(addedBytes)}, to ${mebibytes(on.peakBytes)}`,
      goal: atMost(addedBytes, 50 * 2 ** 20, mebibytes),
    },
    {
      measure: "Added processor time",
      figure: `${cores(addedCores)}, to ${cores(on.cores)}`,
      goal: atMost(addedCores, 0.1, cores),
    },
    {
      measure: "Requests to proxies",
      figure: rate(on.requests),
      goal: atMost(Math.round(on.requests), BUDGET.requestsPerSecond, rate),
    },
    {
      measure: "Their calls to a watched mirror start to fail, until it shows",
      figure: `${seconds(shownMs)}; \`failing\` after ${seconds(failingMs)}`,
      goal: atMost(shownMs, 15_000, seconds),
    },
    { measure: "What sampling adds to `diagnose`", figure: seconds(longerMs), goal: atMost(longerMs, 4000, seconds) },
  ];
}
