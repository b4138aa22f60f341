// Keeps callers calling while mirrorpath samples, and counts what their own client saw in the sampled time.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { groupBy } from "@/lib/collections";
import type { Snapshot } from "@/lib/model/snapshot";
import { mirrorpath } from "../support/programs";
import type { MeshLab } from "./mesh-lab";
import { hostOf, MESHED_CALLER } from "./observe";
import type { LoadTruth } from "./truth";
import { APP_PORT, GRPC_PORT } from "./workloads";

/** A proxy holds calls for 3 s before it fails them fast. */
const WARM_UP_MS = 3000;
const MOST_TRIES = 10;
const SHORTEST_WINDOW_S = 1.5;

export interface Load extends Partial<Pick<LoadTruth, "mirror" | "caller" | "via" | "blame">> {
  /** Called in turn. */
  paths?: string[];
  isGrpc?: boolean;
}

interface Ended {
  load: Load;
  endedAt: number;
  result: string;
}

function urlsOf({ mirror, via, paths = ["/"], isGrpc }: Load): string {
  const origin = isGrpc
    ? `grpc://${hostOf({ mirror, via })}:${GRPC_PORT}`
    : `http://${hostOf({ mirror, via })}:${APP_PORT}`;
  return paths.map((path) => `${origin}${path}`).join(",");
}

function withDefaults(lab: MeshLab, load: Load): Load {
  return { mirror: `test/podinfo-${lab.target.name}`, caller: MESHED_CALLER, ...load };
}

/** Unoptimised proxies on a busy machine can miss the few seconds that a command gives them. */
export async function snapshotUnderLoad(
  lab: MeshLab,
  loads: Load[],
  flags: string[],
): Promise<[text: string, LoadTruth[]]> {
  const [text, count] = await underLoad(lab, loads, async () => {
    for (let tries = 1; ; tries++) {
      const { status, stdout, stderr } = await mirrorpath(["snapshot", ...flags], lab.env);
      if (status !== 0) throw new Error(stderr);
      const { trafficReads, proxies }: Snapshot = JSON.parse(stdout);
      const isWhole =
        trafficReads[0]?.sampledPods > 0 &&
        trafficReads.every(({ unread }) => unread.every(({ reason }) => !/slow|does not answer/.test(reason))) &&
        proxies.every(
          ({ cluster, seconds, sent }) =>
            cluster !== lab.source.name || sent.length === 0 || seconds >= SHORTEST_WINDOW_S,
        );
      if (isWhole || loads.length === 0) return stdout;
      if (tries === MOST_TRIES) throw new Error(`The proxies are too slow to sample: ${JSON.stringify(trafficReads)}`);
    }
  });
  return [text, count(JSON.parse(text))];
}

/** Runs `during` once the load is steady. Gives its result, and a function that counts the load for a snapshot. */
export async function underLoad<T>(
  lab: MeshLab,
  given: Load[],
  during: () => Promise<T>,
): Promise<[result: T, count: (snapshot: Snapshot) => LoadTruth[]]> {
  const loads = given.map((load) => withDefaults(lab, load));
  const ended: Ended[] = [];
  const clients = [...groupBy(loads, ({ caller }) => caller)].map(([caller, own]) => {
    const [namespace, name] = caller.split("/");
    const exec = `kubectl --context ${lab.source.name} -n ${namespace} exec -i deployment/${name} -c app --`;
    const [program, ...args] = lab.shell(`${exec} node /stand-ins/load.js ${own.map(urlsOf).join(" ")}`);
    const client = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
    const lines = createInterface(client.stdout).on("line", (line) => {
      const { index, ...call } = JSON.parse(line);
      ended.push({ load: own[index], ...call });
    });
    return { client, started: once(lines, "line"), closed: once(client, "close") };
  });
  const count = ({ proxies, takenAt }: Snapshot): LoadTruth[] =>
    loads.map((load) => {
      const reading = proxies.find(
        ({ cluster, namespace, workload }) => cluster === lab.source.name && `${namespace}/${workload}` === load.caller,
      );
      const until = Date.parse(reading?.at ?? takenAt);
      const from = until - (reading?.seconds ?? 3) * 1000;
      const own = ended.filter((call) => call.load === load && call.endedAt > from && call.endedAt <= until);
      const { mirror, caller, via, blame } = load;
      return {
        mirror,
        caller,
        via,
        sent: own.length,
        failed: own.filter(({ result }) => result !== "200").length,
        blame,
      };
    });
  try {
    if (clients.length > 0)
      await Promise.all([sleep(WARM_UP_MS), ...clients.map(({ started, closed }) => Promise.race([started, closed]))]);
    return [await during(), count];
  } finally {
    for (const { client } of clients) client.stdin.end();
    await Promise.all(clients.map(({ closed }) => closed));
  }
}
