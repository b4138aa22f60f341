"use client";

import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { runAt } from "@/lib/history/timeline";
import type { MirrorId } from "@/lib/model/mirror-id";
import { duration } from "@/lib/text";
import { setQuery, useQuery } from "../data/use-query";
import { clockTime } from "../common/clock";
import { HOLDS_FOR_MS, slowest } from "./latency-plot";
import { stopsAround, Strip, type Picking } from "./strip";
import { useTimeline } from "./use-timeline";

function pick(time: number | undefined): void {
  setQuery({ at: time === undefined ? undefined : new Date(time).toISOString() });
}

function latencyText({ timeline, picked = timeline.until }: Omit<Picking, "onPick">): string {
  const sample = timeline.latency.findLast(({ from }) => from <= picked);
  const peak = slowest(timeline) > 0 ? ` · peak\u00a0${slowest(timeline)}\u00a0ms` : "";
  if (!sample || picked - sample.until > HOLDS_FOR_MS) return `No latency measured${peak}`;
  return `Latency from ${timeline.measuredFrom ?? "a probe"}: ${sample.ms === null ? "probe failed" : `${sample.ms} ms`}${peak}`;
}

/** Buttons stay in place and keep the focus when they have nothing to do. */
function Jump({ to, label, children }: { to: number | undefined; label: string; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      className="button px-2"
      aria-label={label}
      title={label}
      aria-disabled={to === undefined}
      onClick={() => to !== undefined && pick(to)}
    >
      {children}
    </button>
  );
}

export function Timeline({ mirror }: { mirror: MirrorId }): ReactNode {
  const { at, caller } = useQuery();
  const timeline = useTimeline(mirror);
  if (!timeline) return null;
  const picked = Date.parse(at ?? "") || undefined;
  const { earlier, later } = stopsAround({ timeline, picked });
  return (
    <section aria-label="Timeline" className="card px-4 py-2.5">
      <div className="flex flex-wrap items-end justify-end gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-96 space-y-1.5">
          <div className="text-quiet flex flex-wrap items-baseline gap-x-3 text-xs">
            <h2 className="text-ink text-base leading-5 font-semibold">Timeline</h2>
            <p>
              Goes back {duration(timeline.until - timeline.from)}, to {clockTime(timeline.from)}
              {caller && ", for any meshed caller"}
            </p>
            {picked !== undefined && (
              <p className="text-ink font-semibold">
                At {clockTime(picked)}: {runAt(timeline.runs, picked)?.status ?? "not recorded"}
              </p>
            )}
            <p className="sm:ml-auto">{latencyText({ timeline, picked })}</p>
          </div>
          <Strip timeline={timeline} picked={picked} onPick={pick} />
        </div>
        <div className="flex gap-1.5">
          <Jump to={earlier} label="Earlier change of status">
            <ChevronLeft aria-hidden size={16} />
          </Jump>
          <Jump to={later} label="Later change of status">
            <ChevronRight aria-hidden size={16} />
          </Jump>
          <button type="button" className="button" aria-disabled={at === undefined} onClick={() => pick(undefined)}>
            Back to now
          </button>
        </div>
      </div>
    </section>
  );
}
