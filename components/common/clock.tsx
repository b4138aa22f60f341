import type { ReactNode } from "react";
import { utcTime } from "@/lib/text";
import { useHydrated } from "../data/use-hydrated";

/** For the timeline, which spans hours at most. */
export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });
}

export function dayOf(time: number): string {
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

export function dateTime(time: number): string {
  return `${dayOf(time)}, ${clockTime(time)}`;
}

/** The server's HTML cannot know the viewer's time zone. */
export function ClockTime({ time }: { time: number }): ReactNode {
  return useHydrated() ? clockTime(time) : utcTime(time);
}

export function DateTime({ at }: { at: string }): ReactNode {
  const time = Date.parse(at);
  return (
    <time dateTime={at} title={utcTime(time)} className="tabular-nums">
      {useHydrated() ? dateTime(time) : utcTime(time)}
    </time>
  );
}
