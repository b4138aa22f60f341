// Measures mirrorpath and its peers on one fleet, and prints its table of docs/benchmarks.md.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import type { ApiServer } from "@/e2e/support/api-server";
import { numberFrom } from "@/server/cli/options";
import { ALL_TO_ALL, AllToAllFleet, type AllToAllShape } from "./fleets/all-to-all";
import { StarFleet, type StarShape } from "./fleets/star";
import { measureAudience, measureCrowdedChurn } from "./measures/audience";
import { measureCold } from "./measures/cold";
import { measureFreshness } from "./measures/freshness";
import { measureIncidents } from "./measures/incidents";
import { peakRow } from "./measures/memory";
import { measurePages } from "./measures/pages";
import { measurePolicies } from "./measures/policies";
import { measureRediagnosis } from "./measures/rediagnosis";
import { measureAllToAllScaling, measureStarScaling } from "./measures/scaling";
import { measureSoak } from "./measures/soak";
import { measureTraffic } from "./measures/traffic";
import { withProbers } from "./probers";
import { withServer } from "./processes";
import { startOtherProxies, startProxies } from "./proxies";
import { HEADING, markdownOf, type Row } from "./rows";
import { load, setStage } from "./stage";

const LIVE_PARTS = ["cold", "dashboard", "crowd", "traffic", "incidents", "soak"] as const;
const PARTS = ["scaling", "rediagnosis", ...LIVE_PARTS] as const;
type Part = (typeof PARTS)[number];

const MOST_MEBIBYTES = { star: 300, allToAll: 450 };

interface Options extends StarShape, AllToAllShape {
  fleet: "star" | "all-to-all";
  only: Part[];
  unrelatedPods: number;
  soakMinutes: number;
}

const options = new Command("npm run bench --")
  .addOption(new Option("--fleet <name>", "only this fleet").choices(["star", "all-to-all"]).makeOptionMandatory())
  .addOption(new Option("--only <parts...>", "what to measure").choices(PARTS).default(PARTS))
  .option("--mirrors <count>", "star: in the calling cluster", numberFrom(100, 50_000), 5000)
  .option("--links <count>", "star: that the mirrors are spread over", numberFrom(1, 100), 20)
  .option("--targets <count>", "star: API servers that the Links lead to", numberFrom(1, 100), 5)
  .option("--unrelated-pods <count>", "star: that are added before the soak", numberFrom(0, 50_000), 20_000)
  .option("--clusters <count>", "all-to-all: API servers", numberFrom(2, 30), ALL_TO_ALL.clusters)
  .option("--teams <count>", "all-to-all: namespaces, each with two exports", numberFrom(19, 100), ALL_TO_ALL.teams)
  .option("--soak-minutes <count>", "how long the soak lasts", numberFrom(3, 100), 30)
  .parse()
  .opts<Options>();

const folder = mkdtempSync(join(tmpdir(), "mirrorpath-bench-"));
const servers: ApiServer[] = [];
let missed = 0;

const wants = (...parts: Part[]): boolean => parts.some((part) => options.only.includes(part));

function show(...rows: Row[]): void {
  for (const row of rows) console.log(markdownOf(row));
  missed += rows.filter(({ goal }) => goal?.holds === false).length;
}

async function measureStarLive(): Promise<void> {
  const stage = await setStage((roots) => new StarFleet(options, roots), folder, servers);
  if (wants("cold")) show(...(await measureCold(stage, process.env.LINKERD)));
  if (wants("dashboard", "crowd")) {
    await withServer(stage, async (server) => {
      if (wants("dashboard"))
        for (const measure of [measurePages, measureFreshness, measureAudience])
          show(...(await measure(server, stage)));
      if (wants("crowd")) show(...(await measureCrowdedChurn(server, stage)));
      show(peakRow("The server's peak resident memory through all that", server, MOST_MEBIBYTES.star));
    });
  }
  if (wants("traffic")) show(...(await measureTraffic(stage)));
  if (wants("incidents")) show(...(await measureIncidents(stage)));
  if (!wants("soak")) return;
  console.error("Loading the unrelated pods.");
  await load(stage.apiOf(stage.fleet.caller), stage.fleet.unrelated(options.unrelatedPods));
  await withServer(stage, async (server) => {
    const loaded = `Peak resident memory of a server that has also read ${options.unrelatedPods} unrelated pods`;
    show(peakRow(loaded, server, MOST_MEBIBYTES.star));
    show(...(await measureSoak(server, stage, options.soakMinutes)));
    show(peakRow("Its peak resident memory in the soak", server, MOST_MEBIBYTES.star));
  });
}

async function measureStar(): Promise<void> {
  if (wants("scaling")) show(...(await measureStarScaling(options, folder)));
  if (wants(...LIVE_PARTS)) await measureStarLive();
  // Last, since it changes the settings of V8 in this process.
  if (wants("rediagnosis")) show(...(await measureRediagnosis(new StarFleet(options))), ...measurePolicies());
}

async function measureAllToAllLive(): Promise<void> {
  const stage = await withProbers(await setStage((roots) => new AllToAllFleet(options, roots), folder, servers));
  await startProxies(stage.fleet);
  await startOtherProxies(stage.fleet);
  // Each part gets a server of its own, so that one which is still catching up spoils no other.
  if (wants("crowd")) {
    await withServer(stage, async (server) => {
      show(...(await measureCrowdedChurn(server, stage)));
      show(peakRow("The server's peak resident memory meanwhile", server, MOST_MEBIBYTES.allToAll));
    });
  }
  if (!wants("soak")) return;
  await withServer(stage, async (server) => {
    // A server that is overloaded can fail the soak's own checks, and its memory still counts.
    try {
      show(...(await measureSoak(server, stage, options.soakMinutes)));
    } finally {
      show(peakRow("Peak resident memory in the soak", server, MOST_MEBIBYTES.allToAll));
    }
  });
}

async function measureAllToAll(): Promise<void> {
  if (wants("scaling")) show(...(await measureAllToAllScaling(options, folder)));
  if (wants("crowd", "soak")) await measureAllToAllLive();
  if (wants("rediagnosis")) show(...(await measureRediagnosis(new AllToAllFleet(options))));
}

async function cleanUp(): Promise<void> {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void cleanUp().then(() => process.exit(2)));
try {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`The ${options.fleet} fleet. Node.js ${process.version} on ${machine}.\n\n${HEADING}`);
  await (options.fleet === "star" ? measureStar() : measureAllToAll());
} finally {
  await cleanUp();
}
// The stand-ins would listen for ever.
process.exit(missed > 0 ? 1 : 0);
