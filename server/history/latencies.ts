import type { LatencySample } from "@/lib/history/timeline";
import { hasFailed } from "@/lib/model/probe";
import type { LinkReport } from "@/lib/model/report";

export const MOST_SAMPLES = 240;

interface Series {
  samples: LatencySample[];
  measuredFrom: string;
}

/** Joins the two neighbours that are shortest together. The slower stands, and a failure above all. */
function coarsen(samples: LatencySample[]): void {
  const lengths = samples.map(({ from }, index) => (samples[index + 1]?.until ?? Infinity) - from);
  const index = lengths.indexOf(Math.min(...lengths));
  const [first, second] = samples.slice(index, index + 2);
  if (!first || !second) return;
  const ms = first.ms === null || second.ms === null ? null : Math.max(first.ms, second.ms);
  samples.splice(index, 2, { from: first.from, until: second.until, ms });
}

/** How long each Link's traffic lane took to answer. Its mirrors share the probes, and so the series. */
export class Latencies {
  private readonly series = new Map<string, Series>();

  record(links: readonly LinkReport[]): void {
    for (const link of links) {
      const probes = link.probes.filter(({ lane, outcome }) => lane === "traffic" && outcome !== "inconclusive");
      const samples = this.series.get(link.id)?.samples ?? [];
      const at = Math.max(...probes.map((probe) => Date.parse(probe.at)));
      const lastAt = samples.at(-1)?.until ?? -Infinity;
      // A probe that rests repeats its old result.
      const fresh = probes.filter((probe) => Date.parse(probe.at) > lastAt);
      if (!fresh[0]) continue;
      const ms = fresh.some(hasFailed) ? null : Math.max(...fresh.map(({ latencyMs = 0 }) => latencyMs));
      samples.push({ from: at, until: at, ms });
      if (samples.length > MOST_SAMPLES) coarsen(samples);
      this.series.set(link.id, { samples, measuredFrom: fresh[0].origin.label });
    }
  }

  of(linkId: string | null): Series | undefined {
    return linkId === null ? undefined : this.series.get(linkId);
  }

  moveBack(milliseconds: number): void {
    for (const series of this.series.values())
      series.samples = series.samples.map((one) => ({
        ...one,
        from: one.from - milliseconds,
        until: one.until - milliseconds,
      }));
  }

  forgetBefore(time: number): void {
    for (const [id, series] of this.series) {
      series.samples = series.samples.filter(({ until }) => until >= time);
      if (series.samples.length === 0) this.series.delete(id);
    }
  }
}
