import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runDuringTest } from "./programs";
import { freePort } from "./sockets";

/** Starts a real Prometheus for one test, and gives its address. */
export async function startPrometheus(folder: string, config: object): Promise<string> {
  const [path, address] = [join(folder, "prometheus.yaml"), `127.0.0.1:${await freePort()}`];
  writeFileSync(path, JSON.stringify(config));
  runDuringTest("prometheus", [
    `--config.file=${path}`,
    `--storage.tsdb.path=${join(folder, "tsdb")}`,
    `--web.listen-address=${address}`,
  ]);
  return address;
}
