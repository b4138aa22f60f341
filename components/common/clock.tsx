import type { ReactNode } from "react";
import { useHydrated } from "../data/use-hydrated";

/** History spans hours at most, so the time of day is enough. */
export function clockTime(time: number): string {
  return new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });
}

/** For the server's HTML, which cannot know the viewer's time zone. */
export function utcTime(time: number): string {
  return new Date(time).toISOString().replace(/T(.{8}).*/, " $1 UTC");
}

export function ClockTime({ time }: { time: number }): ReactNode {
  return useHydrated() ? clockTime(time) : utcTime(time);
}
