import type { Traffic } from "@/lib/model/metrics";
import { errorMessage } from "../input-error";
import type { Source } from "../source";
import { readTraffic } from "./prometheus";

export interface PrometheusOption {
  /** Undefined for the first cluster. */
  cluster: string | undefined;
  url: URL;
}

/** Gives a function that reads every Prometheus. One that fails is left out, and warned of once until it recovers. */
export function trafficQuery(
  source: Source,
  servers: PrometheusOption[],
  warn: (message: string) => void,
): () => Promise<Traffic[]> {
  const failing = new Set<PrometheusOption>();
  return async () => {
    const names = source.snapshot().clusters.map(({ name }) => name);
    const reads = servers.map(async (server) => {
      const cluster = server.cluster ?? names[0] ?? "";
      try {
        if (!names.includes(cluster)) throw new Error("no cluster of that name is read");
        const traffic = await readTraffic(cluster, server.url);
        failing.delete(server);
        return traffic;
      } catch (error) {
        if (!failing.has(server))
          warn(`Traffic is not shown from the Prometheus of ${cluster}: ${errorMessage(error)}. Check --prometheus.`);
        failing.add(server);
        return [];
      }
    });
    return (await Promise.all(reads)).flat();
  };
}
