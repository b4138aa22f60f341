import type { ReactNode } from "react";
import type { Span } from "@/lib/history/timeline";
import { timeTicks, type Ticks } from "@/lib/layout/time-ticks";
import { clockTime, dayOf } from "../common/clock";
import { useWidth } from "../common/use-width";

const LABEL_WIDTH = 64;

function labelOf(time: number, unit: Ticks["unit"]): string {
  if (unit === "second") return clockTime(time);
  const clock = clockTime(time).slice(0, "00:00".length);
  return unit === "day" || clock === "00:00" ? dayOf(time) : clock;
}

/** Stands under a strip of the same width. */
export function TimeAxis({ from, until }: Span): ReactNode {
  const [frame, width] = useWidth();
  const offsetMs = -new Date(until).getTimezoneOffset() * 60_000;
  const { times, unit } = timeTicks({ from, until }, Math.min(10, Math.floor(width / (1.2 * LABEL_WIDTH))), offsetMs);
  const anchorAt = (x: number): "start" | "middle" | "end" =>
    x < LABEL_WIDTH / 2 ? "start" : x > width - LABEL_WIDTH / 2 ? "end" : "middle";
  return (
    <div ref={frame}>
      <svg aria-hidden data-axis height={18} className="w-full">
        {times.map((time) => {
          const x = (width * (time - from)) / Math.max(1, until - from);
          return (
            <g key={time} transform={`translate(${x.toFixed(1)})`}>
              <path d="M0 0V4" className="stroke-wire" />
              <text y={15} textAnchor={anchorAt(x)} className="fill-quiet text-[11px] tabular-nums">
                {labelOf(time, unit)}
              </text>
            </g>
          );
        })}
      </svg>
    </div>
  );
}
