"use client";

import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import { runAt } from "@/lib/history/timeline";
import type { MirrorId } from "@/lib/model/mirror-id";
import { duration } from "@/lib/text";
import { setQuery, useQuery } from "../data/use-query";
import { clockTime } from "../common/clock";
import { Changes } from "./changes";
import { HOLDS_FOR_MS, slowest } from "./latency-plot";
import { stopsAround, Strip, type Picking } from "./strip";
import { TimeAxis } from "./time-axis";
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

export function Timeline({ mirror, className = "" }: { mirror: MirrorId; className?: string }): ReactNode {
  const { at, caller } = useQuery();
  const timeline = useTimeline(mirror);
  const card = useRef<HTMLElement>(null);
  // It changes places with the findings, and must not leave the window while it is in use.
  useEffect(() => {
    if (card.current?.contains(document.activeElement)) card.current.scrollIntoView({ block: "nearest" });
  }, [className]);
  if (!timeline) return null;
  const picked = Date.parse(at ?? "") || undefined;
  const { earlier, later } = stopsAround({ timeline, picked });
  return (
    <section
      ref={card}
      aria-label="Timeline"
      className={`card grid scroll-my-3 gap-x-8 gap-y-3 px-4 py-2 lg:grid-cols-2 ${className}`}
    >
      {/* On a laptop it must leave room for the first fix below. */}
      <div className="flex min-w-0 flex-col justify-center gap-1.5 lg:min-h-21.5 lg:[@media(min-height:1000px)]:min-h-34">
        <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
          <h2 className="text-base leading-5 font-semibold">Timeline</h2>
          <div className="text-quiet min-w-0 flex-1 basis-48 text-xs">
            <p>
              {picked !== undefined && (
                <span className="text-ink mr-3 font-semibold">
                  At {clockTime(picked)}: {runAt(timeline.runs, picked)?.status ?? "not recorded"}{" "}
                </span>
              )}
              Goes back {duration(timeline.until - timeline.from)}, to {clockTime(timeline.from)}
              {caller && ", for any meshed caller"}
            </p>
            <p>{latencyText({ timeline, picked })}</p>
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
        <div>
          <Strip timeline={timeline} picked={picked} onPick={pick} />
          <TimeAxis from={timeline.from} until={timeline.until} />
        </div>
      </div>
      <Changes timeline={timeline} onPick={pick} />
    </section>
  );
}
