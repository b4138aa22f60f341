// Ten times the mirrors. From dumps, since loading so many into API servers takes too long.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Fleet, type Shape } from "../fleet";
import { MIRRORPATH, succeeded } from "../processes";
import { atMost, mebibytes, seconds, times, type Row } from "../rows";
import { median, repeated } from "../samples";

const ROUNDS = 3;

async function costOf(shape: Shape, folder: string): Promise<{ ms: number; peakBytes: number }> {
  mkdirSync(folder);
  const flags = new Fleet(shape).clusters.flatMap(({ name, objects }) => {
    const path = join(folder, `${name}.json`);
    writeFileSync(path, JSON.stringify({ apiVersion: "v1", kind: "List", items: objects }));
    return ["--from", `${name}=${path}`];
  });
  const runs = await repeated(ROUNDS, () =>
    succeeded([...MIRRORPATH, "diagnose", "--fail-on", "unknown", ...flags], {}),
  );
  rmSync(folder, { recursive: true });
  return { ms: median(runs.map(({ ms }) => ms)), peakBytes: median(runs.map(({ peakBytes }) => peakBytes)) };
}

export async function measureScaling(shape: Shape, folder: string): Promise<Row[]> {
  const small = await costOf(shape, join(folder, "dumps"));
  const large = await costOf({ ...shape, mirrors: shape.mirrors * 10 }, join(folder, "dumps"));
  const row = (what: string, key: keyof typeof small, format: (value: number) => string): Row => ({
    measure: `Ten times the mirrors, from dumps: ${what}`,
    figure: `${format(small[key])} to ${format(large[key])}, ${times(large[key] / small[key])}`,
    goal: atMost(large[key] / small[key], 12, times),
  });
  return [row("time", "ms", seconds), row("peak memory", "peakBytes", mebibytes)];
}
