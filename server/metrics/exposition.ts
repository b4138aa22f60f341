import { Counter, Gauge, Registry } from "prom-client";
import { NO_HISTORY, type HistoryState } from "@/lib/model/incident";
import type { Report } from "@/lib/model/report";
import { familiesOf } from "./families";
import type { Family } from "./family";

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

/** prom-client's own set keeps timers running between scrapes, and has names that promtool refuses. */
function processFamilies(version: string): Family[] {
  const { rss, heapUsed } = process.memoryUsage();
  const plain = (name: string, help: string, value: number): Family => ({ name, help, samples: [[{}, value]] });
  return [
    { name: "mirrorpath_build_info", help: "Always 1.", samples: [[{ version, node_version: process.version }, 1]] },
    plain("process_start_time_seconds", "When the process started.", Math.round(performance.timeOrigin / 1000)),
    plain("process_resident_memory_bytes", "Resident memory.", rss),
    plain("nodejs_heap_size_used_bytes", "JavaScript heap in use.", heapUsed),
  ];
}

function historyFamily({ storage, problem }: HistoryState): Family {
  return {
    name: "mirrorpath_history_up",
    help: "1 while incidents are stored in a database that outlasts the process.",
    samples: [[{ storage }, Number(storage !== "none" && problem === null)]],
  };
}

/** Each scrape has a registry of its own, so that nothing of an earlier report can linger. */
export function metricsText(report: Report, version: string, now = Date.now(), history = NO_HISTORY): Promise<string> {
  const registry = new Registry();
  const registers = [registry];
  for (const { name, help, samples } of [
    ...familiesOf(report, now),
    historyFamily(history),
    ...processFamilies(version),
  ]) {
    const gauge = new Gauge({ name, help, labelNames: Object.keys(samples[0]?.[0] ?? {}), registers });
    // A gauge without labels starts at 0, which would be a sample that nobody took.
    gauge.remove({});
    for (const [labels, value] of samples) gauge.set(labels, value);
  }
  const { user, system } = process.cpuUsage();
  new Counter({ name: "process_cpu_seconds_total", help: "CPU time used.", registers }).inc((user + system) / 1e6);
  return registry.metrics();
}
