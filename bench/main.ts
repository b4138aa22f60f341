// Measures mirrorpath and its peers on one fleet, and prints the table of docs/benchmarks.md.
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import type { ApiServer } from "@/e2e/support/api-server";
import { numberFrom } from "@/server/cli/options";
import type { Shape } from "./fleet";
import { measureAudience } from "./measures/audience";
import { measureCold } from "./measures/cold";
import { measureFreshness } from "./measures/freshness";
import { measureIncidents } from "./measures/incidents";
import { peakRow } from "./measures/memory";
import { measurePages } from "./measures/pages";
import { measurePolicies } from "./measures/policies";
import { measureRediagnosis } from "./measures/rediagnosis";
import { measureScaling } from "./measures/scaling";
import { measureSoak } from "./measures/soak";
import { measureTraffic } from "./measures/traffic";
import { withServer } from "./processes";
import { HEADING, markdownOf, type Row } from "./rows";
import { load, setStage } from "./stage";

const PARTS = ["scaling", "rediagnosis", "cold", "dashboard", "traffic", "incidents", "soak"] as const;

interface Options extends Shape {
  only: (typeof PARTS)[number][];
  unrelatedPods: number;
  soakMinutes: number;
}

const options = new Command("npm run bench --")
  .addOption(new Option("--only <parts...>", "what to measure").choices(PARTS).default(PARTS))
  .option("--mirrors <count>", "in the calling cluster", numberFrom(100, 50_000), 5000)
  .option("--links <count>", "that the mirrors are spread over", numberFrom(1, 100), 20)
  .option("--targets <count>", "API servers that the Links lead to", numberFrom(1, 100), 5)
  .option("--unrelated-pods <count>", "that are added before the soak", numberFrom(0, 50_000), 20_000)
  .option("--soak-minutes <count>", "how long the soak lasts", numberFrom(3, 100), 30)
  .parse()
  .opts<Options>();

const folder = mkdtempSync(join(tmpdir(), "mirrorpath-bench-"));
const servers: ApiServer[] = [];
let missed = 0;

function show(...rows: Row[]): void {
  for (const row of rows) console.log(markdownOf(row));
  missed += rows.filter(({ goal }) => goal?.holds === false).length;
}

async function measureLive(): Promise<void> {
  console.error("Loading the fleet.");
  const stage = await setStage(options, folder, servers);
  if (options.only.includes("cold")) show(...(await measureCold(stage, process.env.LINKERD)));
  if (options.only.includes("dashboard")) {
    await withServer(stage, async (server) => {
      for (const measure of [measurePages, measureFreshness, measureAudience]) show(...(await measure(server, stage)));
      show(peakRow("The server's peak resident memory through all that", server));
    });
  }
  if (options.only.includes("traffic")) show(...(await measureTraffic(stage)));
  if (options.only.includes("incidents")) show(...(await measureIncidents(stage)));
  if (!options.only.includes("soak")) return;
  console.error("Loading the unrelated pods.");
  await load(stage.apis[0], stage.fleet.unrelated(options.unrelatedPods));
  await withServer(stage, async (server) => {
    show(
      peakRow(`Peak resident memory of a server that has also read ${options.unrelatedPods} unrelated pods`, server),
    );
    show(...(await measureSoak(server, stage, options.soakMinutes)));
    show(peakRow("Its peak resident memory in the soak", server));
  });
}

async function cleanUp(): Promise<void> {
  await Promise.all(servers.map((server) => server.stop()));
  rmSync(folder, { recursive: true, force: true });
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void cleanUp().then(() => process.exit(2)));
try {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  console.log(`Node.js ${process.version} on ${machine}.\n\n${HEADING}`);
  if (options.only.includes("scaling")) show(...(await measureScaling(options, folder)));
  if (options.only.some((part) => part !== "scaling" && part !== "rediagnosis")) await measureLive();
  // Last, since it changes the settings of V8 in this process.
  if (options.only.includes("rediagnosis")) show(...(await measureRediagnosis(options)), ...measurePolicies());
} finally {
  await cleanUp();
}
// The stand-ins would listen for ever.
process.exit(missed > 0 ? 1 : 0);
